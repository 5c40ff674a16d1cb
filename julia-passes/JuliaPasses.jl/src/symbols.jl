# What a client has to know about a module that only the library's LLVM can read.

function foreach_global(use, mod::Handle, first::Symbol, next::Symbol)
    value = ccall(Libdl.dlsym(library(), first), Handle, (Handle,), mod)
    while value != C_NULL
        size = Ref{Csize_t}(0)
        start = @gpu LLVMGetValueName2(value::Handle, size::Ref{Csize_t})::Ptr{UInt8}
        use(unsafe_string(start, size[]), 0 == @gpu LLVMIsDeclaration(value::Handle)::Cint)
        value = ccall(Libdl.dlsym(library(), next), Handle, (Handle,), value)
    end
end

# Mutable, so that it has an address for the library to pass back.
mutable struct Symbols
    "The functions that a module calls but lacks, apart from intrinsics."
    undefined::Vector{String}
    variables::Vector{String}
end

"An `LLVMJuliaModuleHandler`. It must not yield."
function record_symbols(mod::Handle, symbols::Symbols)
    foreach_global(mod, :LLVMGetFirstFunction, :LLVMGetNextFunction) do name, is_defined
        is_defined || startswith(name, "llvm.") || push!(symbols.undefined, name)
    end
    foreach_global((name, _) -> push!(symbols.variables, name), mod, :LLVMGetFirstGlobal, :LLVMGetNextGlobal)
    return
end
