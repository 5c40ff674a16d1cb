"""
The calls into Julia's compiler and its LLVM that differ between versions. One with the wrong arguments
would crash, so none is made on a Julia whose source has not been checked for it.

`examples/capture.jl` includes this file too, so it needs nothing but Base.
"""
module Internals

const Handle = Ptr{Cvoid}

"Whether the calls below are right for `version`. They change while a version is being developed."
function is_known(version::VersionNumber)
    is_unfinished = version.patch == 0 && !isempty(version.prerelease) && version.prerelease[1] == "DEV"
    return v"1.14.0-DEV.2641" <= version < v"1.15-" || (v"1.10-" <= version < v"1.14-" && !is_unfinished)
end

function check(version::VersionNumber=VERSION)
    is_known(version) || error("the code generator of Julia $version is not known; use a release from 1.10 to ",
                               "1.14, or give llc what code_llvm prints")
    return
end

"A function of Julia's own LLVM, or nothing if that has none of this name."
function llvm_function(name::Symbol)
    return Base.Libc.Libdl.dlsym(Base.Libc.Libdl.dlopen(String(Base.libllvm_path())), name; throw_error=false)
end

"A new thread-safe context, and the context that it owns."
function new_context()
    check()
    # LLVM 21 has replaced the function that looks into the one with another that wraps the other.
    wrap = llvm_function(:LLVMOrcCreateNewThreadSafeContextFromLLVMContext)
    if wrap !== nothing
        context = ccall(llvm_function(:LLVMContextCreate), Handle, ())
        return ccall(wrap, Handle, (Handle,), context), context
    end
    owner = ccall(llvm_function(:LLVMOrcCreateNewThreadSafeContext), Handle, ())
    context = ccall(llvm_function(:LLVMOrcThreadSafeContextGetContext), Handle, (Handle,), owner)
    # Julia 1.10 emits typed pointers, and a new LLVM 15 context must be told so.
    VERSION < v"1.11-" && ccall(llvm_function(:LLVMContextSetOpaquePointers), Cvoid, (Handle, Cint), context, 0)
    return owner, context
end

"""
Emits `instance` and its callees into the thread-safe module `safe`. Gives Julia's record of that, and the
code instance if there is one.
"""
function emit_native(instance::Core.MethodInstance, world::UInt, safe::Handle)
    check()
    options = (track_allocations=false, code_coverage=false, prefer_specsig=true, gnu_pubnames=false,
               debug_info_kind=Cint(2), safepoint_on_entry=false, gcstack_arg=false)
    @static if VERSION >= v"1.12-"
        params = Base.CodegenParams(; options..., force_emit_all=true)
        inferred = Base.Compiler.typeinf_ext_toplevel(Any[instance], [world], 0x00)
        # From 1.14, an order for the code instances of an image comes with the code.
        code = (inferred isa Core.SimpleVector ? inferred[1] : inferred)::Vector{Any}
        native = @static if VERSION >= v"1.14-"
            @ccall jl_emit_native(code::Vector{Any}, C_NULL::Handle, safe::Handle,
                                  params::Ref{Base.CodegenParams}, 0::Cint)::Handle
        else
            @ccall jl_emit_native(code::Vector{Any}, safe::Handle, params::Ref{Base.CodegenParams}, 0::Cint)::Handle
        end
        index = findfirst(item -> item isa Core.CodeInstance && item.def === instance, code)
        return native, index === nothing ? nothing : code[index]
    else
        params = Base.CodegenParams(; options...)
        native = @ccall jl_create_native(Any[instance]::Vector{Any}, safe::Handle,
                                         params::Ref{Base.CodegenParams}, 1::Cint, 0::Cint, 0::Cint,
                                         world::Csize_t)::Handle
        # The function that Julia has just found the code with.
        return native, ccall(params.lookup, Any, (Any, Csize_t, Csize_t), instance, world, world)
    end
end

end
