# Finds libLLVMGPU and calls it. Julia's own LLVM has the same function names, so every call goes
# through the library's handle.

const Handle = Ptr{Cvoid}

const LIBRARY_NAME = "libLLVMGPU." * Libdl.dlext
const LIBRARY_LOCK = ReentrantLock()
const LIBRARY = Ref(C_NULL)

"Where the library may be, best first."
function library_candidates()
    package = dirname(@__DIR__)
    # An older LLVM than Julia's cannot read its IR.
    builds = Base.libllvm_version.major <= 19 ? ["llvm-22", "llvm-19", "in-tree"] : ["llvm-22"]
    prefixes = [joinpath(package, "..", "..", ".."); joinpath.(package, "..", "..", "build", builds)]
    jlopt = Sys.which("jlopt")
    jlopt === nothing || push!(prefixes, joinpath(dirname(realpath(jlopt)), ".."))
    return normpath.(prefixes, Sys.iswindows() ? "bin" : "lib", LIBRARY_NAME)
end

"For a fatal error outside LLVMJuliaCompile. LLVM.jl, which may share the library, expects an exception too."
throw_fatal_error(reason::Cstring) = throw(CompileError("LLVM cannot go on: " * unsafe_string(reason)))

function open_library()
    named = get(ENV, "JULIA_PASSES_LIBRARY", "")
    flags = Libdl.RTLD_LOCAL | Libdl.RTLD_NOW
    if isempty(named)
        candidates = library_candidates()
        index = findfirst(isfile, candidates)
        path = index === nothing ? Libdl.find_library(LIBRARY_NAME) : candidates[index]
        isempty(path) && error("""
            cannot find $LIBRARY_NAME. Build it with `julia-passes/fork build --llvm 22 LLVMGPU` and set \
            JULIA_PASSES_LIBRARY to its path. It is not in the system's directories, nor at:
              $(join(candidates, "\n  "))""")
    else
        path = abspath(expanduser(named))
        isdir(path) && (path = joinpath(path, LIBRARY_NAME))
        isfile(path) || error("JULIA_PASSES_LIBRARY names $(repr(path)), which does not exist")
    end
    handle = Libdl.dlopen(path, flags)
    # The newest function that we call.
    if Libdl.dlsym(handle, :LLVMJuliaCompileOptionsSetModuleHandler; throw_error=false) === nothing
        found = Libdl.dlpath(handle)
        fault = Libdl.dlsym(handle, :LLVMJuliaCompile; throw_error=false) === nothing ?
                "lacks the Julia passes, or their C API: it is from an LLVM without them, as the one of " *
                "LLVMGPU_jll is, or was linked without the component JuliaCompiler" : "is older than this package"
        error("$found $fault. Build the library with `julia-passes/fork build --llvm 22 LLVMGPU` and set " *
              "JULIA_PASSES_LIBRARY to its path")
    end
    # A library that another project has linked starts without the handler.
    install_handler = Libdl.dlsym(handle, :LLVMJuliaInstallFatalErrorHandler)
    ccall(install_handler, Cvoid, (Ptr{Cvoid},), @cfunction(throw_fatal_error, Cvoid, (Cstring,)))
    return handle
end

"Takes no lock once the library is loaded: a task must not yield, and change threads, inside a callback."
function library()
    LIBRARY[] == C_NULL || return LIBRARY[]
    return @lock LIBRARY_LOCK LIBRARY[] == C_NULL ? (LIBRARY[] = open_library()) : LIBRARY[]
end

"""
    library_path() -> String

The libLLVMGPU in use. It is loaded when first needed, from the first of: `JULIA_PASSES_LIBRARY`; the
unpacked tarball or the checkout that holds this package; the installation of the `jlopt` on the
`PATH`; the system's directories.
"""
library_path() = Libdl.dlpath(library())

julias_llvm() = Libdl.dlopen(String(Base.libllvm_path()))

function call_through(handle, call)
    name, arguments = call.args[1].args[1], call.args[1].args[2:end]
    pointer = Expr(:$, :($Libdl.dlsym($handle(), $(QuoteNode(name)))))
    return esc(:(@ccall $(Expr(:call, pointer, arguments...))::$(call.args[2])))
end

"Like `@ccall`, into libLLVMGPU."
macro gpu(call)
    call_through(library, call)
end

"Like `@ccall`, into Julia's own LLVM."
macro host(call)
    call_through(julias_llvm, call)
end

"Calls `use` with `object`, and then the library's function `dispose`."
function disposing(use, dispose::Symbol, object::Handle)
    try
        return use(object)
    finally
        ccall(Libdl.dlsym(library(), dispose), Cvoid, (Handle,), object)
    end
end

"Text or bytes."
const Data = Union{AbstractString,AbstractVector{UInt8}}

as_bytes(data::AbstractString) = String(data)
as_bytes(data::AbstractVector{UInt8}) = convert(Vector{UInt8}, data)

"Calls `use` with a memory buffer that holds `data`."
function with_buffer(use, data::Data, name::String)
    bytes = as_bytes(data)
    buffer = @gpu LLVMCreateMemoryBufferWithMemoryRangeCopy(
        bytes::Ptr{UInt8}, sizeof(bytes)::Csize_t, name::Cstring)::Handle
    return disposing(use, :LLVMDisposeMemoryBuffer, buffer)
end

with_context(use) = disposing(use, :LLVMContextDispose, @gpu LLVMContextCreate()::Handle)

"Calls `use` with the module `ir`, and its context."
function with_module(use, ir::Data)
    with_context() do context
        parsed = Ref(C_NULL)
        with_buffer(ir, "input") do buffer
            check(@gpu LLVMJuliaParseIR(context::Handle, buffer::Handle, parsed::Ref{Handle})::Handle)
        end
        disposing(mod -> use(mod, context), :LLVMDisposeModule, parsed[])
    end
end

function take_bytes(buffer::Handle)
    start = @gpu LLVMGetBufferStart(buffer::Handle)::Ptr{UInt8}
    size = @gpu LLVMGetBufferSize(buffer::Handle)::Csize_t
    bytes = copy(unsafe_wrap(Array, start, size))
    @gpu LLVMDisposeMemoryBuffer(buffer::Handle)::Cvoid
    return bytes
end

function take_message(message::Cstring)
    text = unsafe_string(message)
    @gpu LLVMDisposeMessage(message::Cstring)::Cvoid
    return text
end
