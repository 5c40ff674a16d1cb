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

"The names of the functions that the module `ir` calls but lacks, apart from intrinsics, and of its variables."
function list_symbols(ir::Data)
    undefined, variables = String[], String[]
    with_module(ir) do mod, _
        foreach_global(mod, :LLVMGetFirstFunction, :LLVMGetNextFunction) do name, is_defined
            is_defined || startswith(name, "llvm.") || push!(undefined, name)
        end
        foreach_global((name, _) -> push!(variables, name), mod, :LLVMGetFirstGlobal, :LLVMGetNextGlobal)
    end
    return (; undefined, variables)
end
