# LLVMJuliaOutputKind.
const NATIVE, ASSEMBLY, IR, BITCODE = Cint(0), Cint(1), Cint(2), Cint(3)

"Compiles `input` in one call, with the options that `configure` sets."
function call_compiler(configure, input::Data, name::String, output::Cint)
    warnings = String[]
    result = Ref(C_NULL)
    options = @gpu LLVMJuliaCreateCompileOptions()::Handle
    error = disposing(:LLVMJuliaDisposeCompileOptions, options) do _
        configure(options)
        handler = @cfunction(record_warning, Cvoid, (Handle, Ref{Vector{String}}))
        @gpu LLVMJuliaCompileOptionsSetDiagnosticHandler(options::Handle, handler::Ptr{Cvoid}, warnings::Any)::Cvoid
        @gpu LLVMJuliaCompileOptionsSetOutput(options::Handle, output::Cint)::Cvoid
        with_buffer(input, name) do buffer
            # An interrupt must not unwind through LLVM.
            GC.@preserve warnings disable_sigint() do
                @gpu LLVMJuliaCompile(buffer::Handle, options::Handle, result::Ref{Handle})::Handle
            end
        end
    end
    check(error)
    bytes = take_bytes(result[])
    for warning in warnings
        @warn sprint(show_message, warning) _module = nothing _file = nothing
    end
    return bytes
end

function set_target(options::Handle, target::AbstractString, features::AbstractString)
    triple, processor = target == "spirv64" ? (SPIRV_TRIPLE, "") : ("", target)
    @gpu LLVMJuliaCompileOptionsSetTarget(options::Handle, triple::Cstring, processor::Cstring, features::Cstring)::Cvoid
end

function knows_target(target::String, features::String)
    try
        call_compiler("declare void @probe()", "probe", IR) do options
            set_target(options, target, features)
            @gpu LLVMJuliaCompileOptionsSetPipeline(options::Handle, "verify"::Cstring)::Cvoid
        end
        return true
    catch error
        error isa CompileError || rethrow()
        return false
    end
end

const PTX_FEATURES = Dict{Tuple{String,VersionNumber},String}()
const PTX_FEATURES_LOCK = ReentrantLock()

"The feature for the newest version of PTX up to `limit` that the library has."
function newest_ptx(target::String, limit::VersionNumber)
    @lock PTX_FEATURES_LOCK get!(PTX_FEATURES, (target, limit)) do
        for number in 10limit.major+limit.minor:-1:60
            knows_target(target, "+ptx$number") && return "+ptx$number"
        end
        throw(CompileError("$(library_path()) does not know $target. Use the library of LLVM 22, which " *
                           "`julia-passes/fork build --llvm 22 LLVMGPU` builds"))
    end
end

as_list(items) = items isa Data ? (items,) : items

function add_library(options::Handle, library::Data)
    data, name = library isa AbstractString ? (read(library), String(library)) : (library, "library")
    with_buffer(data, name) do buffer
        @gpu LLVMJuliaCompileOptionsAddLibrary(options::Handle, buffer::Handle)::Cvoid
    end
end

function compile_ir(ir::Data, label::String, output::Cint; target::AbstractString, features::AbstractString="",
                    opt_level::Integer=2, libraries=(), max_threads::Union{Nothing,Integer}=nothing,
                    fuse::Bool=false, kernels=(), options::AbstractString="")
    max_threads === nothing || max_threads > 0 ||
        throw(ArgumentError("max_threads must be positive, not $max_threads"))
    return call_compiler(ir, label, output) do handle
        set_target(handle, target, features)
        @gpu LLVMJuliaCompileOptionsSetPassOptions(handle::Handle, "level=$opt_level;$options"::Cstring)::Cvoid
        @gpu LLVMJuliaCompileOptionsSetMaxThreads(handle::Handle, something(max_threads, 0)::Cuint)::Cvoid
        fuse && @gpu LLVMJuliaCompileOptionsSetFuseMultiplyAdd(handle::Handle, true::Cint)::Cvoid
        for kernel in as_list(kernels)
            @gpu LLVMJuliaCompileOptionsAddKernel(handle::Handle, kernel::Cstring)::Cvoid
        end
        foreach(library -> add_library(handle, library), as_list(libraries))
    end
end

with_warnings(options::AbstractString) = occursin("warn-of-heap", options) ? options : "warn-of-heap;$options"

function compile_function(f, argtypes, output::Cint; target, name=nothing, options="", settings...)
    (; ir, label) = get_kernel(f, argtypes, triple_of(target), name)
    return compile_ir(ir, label, output; target, options=with_warnings(options), settings...)
end

"The module `ir` as bitcode, with a version of the code object that Julia's lld links if it names none."
function with_code_object_version(ir::Data)
    with_module(ir) do mod, context
        key, version = CODE_OBJECT_FLAG
        if C_NULL == @gpu LLVMGetModuleFlag(mod::Handle, key::Cstring, sizeof(key)::Csize_t)::Handle
            i32 = @gpu LLVMInt32TypeInContext(context::Handle)::Handle
            number = @gpu LLVMConstInt(i32::Handle, version::Culonglong, 0::Cint)::Handle
            node = @gpu LLVMValueAsMetadata(number::Handle)::Handle
            @gpu LLVMAddModuleFlag(mod::Handle, MUST_AGREE::Cint, key::Cstring, sizeof(key)::Csize_t,
                                   node::Handle)::Cvoid
        end
        take_bytes(@gpu LLVMWriteBitcodeToMemoryBuffer(mod::Handle)::Handle)
    end
end

function link_code_object(object::Vector{UInt8})
    mktempdir() do directory
        write(joinpath(directory, "kernel.o"), object)
        log = IOBuffer()
        lld = `$(Base.Linking.lld()) -flavor gnu --threads=1 -shared --no-undefined kernel.o -o kernel.hsaco`
        success(pipeline(Cmd(lld; dir=directory); stdout=log, stderr=log)) ||
            throw(CompileError("cannot link the code object\n" * rstrip(String(take!(log)))))
        return read(joinpath(directory, "kernel.hsaco"))
    end
end

function make_loadable(code::Vector{UInt8}, target::AbstractString)
    triple = triple_of(target)
    return triple == PTX_TRIPLE ? String(code) : triple == GCN_TRIPLE ? link_code_object(code) : code
end

"""
    compile(f, argtypes; target="sm_90", ...)
    compile(ir; target="sm_90", kernels=[], ...)

Compiles the kernel `f`, for arguments of the concrete `argtypes`, or the Julia IR `ir`, which is text or
bitcode. Gives PTX as a `String` for an NVIDIA `target`, the bytes of a loadable code object for one of
AMD, such as `"gfx90a"`, and those of a SPIR-V module for `"spirv64"`. Throws a [`CompileError`](@ref) for
a kernel that cannot run there.

# Keywords
- `name`: of the entry. By default it is that of `f`, with `_` for `!`.
- `kernels`: the functions of `ir` that are kernels, if it does not say so itself.
- `libraries`: bitcode, such as libdevice, as paths or as bytes.
- `features`: of the target, such as `"+ptx80"`.
- `opt_level`: 0 to 3; 2 by default.
- `max_threads`: promises that no block has more threads.
- `fuse`: lets any `a * b + c` become one operation, as in CUDA C.
- `options`: further options of `julia-device<...>`, such as `"heap=1048576"`.
"""
function compile(f, argtypes; target::AbstractString="sm_90", options...)
    return make_loadable(compile_function(f, argtypes, NATIVE; target, options...), target)
end

function compile(ir::Data; target::AbstractString="sm_90", options...)
    input = triple_of(target) == GCN_TRIPLE ? with_code_object_version(ir) : ir
    return make_loadable(compile_ir(input, "input", NATIVE; target, options...), target)
end

"""
    code_llvm([io], f, argtypes; target="sm_90", optimize=true, ...)

Prints the module of the kernel `f`: as the code generator gets it or, with `optimize=false`, as Julia
emits it. The other keywords are those of [`compile`](@ref).
"""
function code_llvm(io::IO, f, argtypes; target::AbstractString="sm_90",
                   optimize::Bool=true, name=nothing, options...)
    write(io, optimize ? compile_function(f, argtypes, IR; target, name, options...) :
                         get_kernel(f, argtypes, triple_of(target), name).ir)
    return
end

code_llvm(f, argtypes; options...) = code_llvm(stdout, f, argtypes; options...)

"""
    code_native([io], f, argtypes; target="sm_90", ...)

Prints the assembly of the kernel `f`. The keywords are those of [`compile`](@ref).
"""
function code_native(io::IO, f, argtypes; target::AbstractString="sm_90", options...)
    write(io, compile_function(f, argtypes, ASSEMBLY; target, options...))
    return
end

code_native(f, argtypes; options...) = code_native(stdout, f, argtypes; options...)

"""
    run_passes(ir, pipeline; target="", features="") -> String

Runs the passes `pipeline`, written as for `opt`, on the text or bitcode `ir`. `target` is a GPU, as in
[`compile`](@ref). The Julia passes get the version and the facts of the running Julia, unless `ir` shows
that it is from another, `pipeline` has the option `julia=`, or a package is being precompiled.
"""
function run_passes(ir::Data, pipeline::AbstractString; target::AbstractString="", features::AbstractString="")
    text = call_compiler(ir, "input", IR) do options
        set_target(options, target, features)
        @gpu LLVMJuliaCompileOptionsSetPipeline(options::Handle, pipeline::Cstring)::Cvoid
        (occursin("julia=", pipeline) || is_precompiling()) && return
        json = facts_json()
        check(@gpu LLVMJuliaCompileOptionsSetDefaultFacts(options::Handle, json::Cstring, sizeof(json)::Csize_t)::Handle)
    end
    return String(text)
end
