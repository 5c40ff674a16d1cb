# LLVMJuliaOutputKind.
const NATIVE, ASSEMBLY, IR, BITCODE = Cint(0), Cint(1), Cint(2), Cint(3)

"A name, and text or bitcode."
const Source = Pair{String,String}

as_source(name::String, data::Data) = name => (data isa AbstractString ? String(data) : String(Vector{UInt8}(data)))

"One call of LLVMJuliaCompile, as plain data that can go to another process."
Base.@kwdef struct Request
    input::Source
    output::Cint
    target::String
    features::String
    pass_options::String = ""
    max_threads::Cuint = 0
    fuse::Bool = false
    kernels::Vector{String} = String[]
    libraries::Vector{Source} = Source[]
    has_pipeline::Bool = false
    pipeline::String = ""
    facts::String = ""
    needs_code_object_version::Bool = false
end

struct Reply
    failed::Bool
    "The output, or the message of the error."
    content::String
    warnings::Vector{String}
    "Of the lowered module."
    symbols::Symbols
end

function configure(options::Handle, request::Request)
    (; output, target, features, pass_options, max_threads, fuse, facts) = request
    triple, processor = target == "spirv64" ? (SPIRV_TRIPLE, "") : ("", target)
    @gpu LLVMJuliaCompileOptionsSetTarget(options::Handle, triple::Cstring, processor::Cstring, features::Cstring)::Cvoid
    @gpu LLVMJuliaCompileOptionsSetOutput(options::Handle, output::Cint)::Cvoid
    @gpu LLVMJuliaCompileOptionsSetPassOptions(options::Handle, pass_options::Cstring)::Cvoid
    @gpu LLVMJuliaCompileOptionsSetMaxThreads(options::Handle, max_threads::Cuint)::Cvoid
    fuse && @gpu LLVMJuliaCompileOptionsSetFuseMultiplyAdd(options::Handle, true::Cint)::Cvoid
    for kernel in request.kernels
        @gpu LLVMJuliaCompileOptionsAddKernel(options::Handle, kernel::Cstring)::Cvoid
    end
    for (name, data) in request.libraries
        with_buffer(data, name) do buffer
            @gpu LLVMJuliaCompileOptionsAddLibrary(options::Handle, buffer::Handle)::Cvoid
        end
    end
    request.has_pipeline && @gpu LLVMJuliaCompileOptionsSetPipeline(options::Handle, request.pipeline::Cstring)::Cvoid
    isempty(facts) ||
        check(@gpu LLVMJuliaCompileOptionsSetDefaultFacts(options::Handle, facts::Cstring, sizeof(facts)::Csize_t)::Handle)
end

"Compiles in this process."
function answer(request::Request)
    warnings = String[]
    symbols = Symbols([], [])
    result = Ref(C_NULL)
    name, ir = request.input
    try
        disposing(:LLVMJuliaDisposeCompileOptions, @gpu LLVMJuliaCreateCompileOptions()::Handle) do options
            configure(options, request)
            handler = @cfunction(record_warning, Cvoid, (Handle, Ref{Vector{String}}))
            @gpu LLVMJuliaCompileOptionsSetDiagnosticHandler(options::Handle, handler::Ptr{Cvoid}, warnings::Any)::Cvoid
            lister = @cfunction(record_symbols, Cvoid, (Handle, Ref{Symbols}))
            @gpu LLVMJuliaCompileOptionsSetModuleHandler(options::Handle, lister::Ptr{Cvoid}, symbols::Any)::Cvoid
            with_buffer(request.needs_code_object_version ? with_code_object_version(ir) : ir, name) do buffer
                # An interrupt must not unwind through LLVM.
                GC.@preserve warnings symbols disable_sigint() do
                    check(@gpu LLVMJuliaCompile(buffer::Handle, options::Handle, result::Ref{Handle})::Handle)
                end
            end
        end
    catch error
        error isa CompileError || rethrow()
        return Reply(true, error.msg, warnings, symbols)
    end
    return Reply(false, String(take_bytes(result[])), warnings, symbols)
end

links_files(request::Request) = any(contains(r"(^|[<;])\s*link="), (request.pass_options, request.pipeline))

"The successful reply to `request`. `is_own` says that this process has just written the input."
function call_compiler(request::Request; is_own::Bool)
    (; target, features, pass_options, pipeline, kernels) = request
    any(contains('\0'), [target; features; pass_options; pipeline; kernels]) &&
        throw(ArgumentError("a name or an option has a null character"))
    sources = is_own ? request.libraries : [request.input; request.libraries]
    is_risky = any(is_bitcode ∘ last, sources) || links_files(request)
    reply = is_risky ? answer_in_worker(request) : answer(request)
    reply.failed && throw(CompileError(reply.content))
    for warning in reply.warnings
        @warn sprint(show_message, warning) _module = nothing _file = nothing
    end
    return reply
end

function knows_target(target::String, features::String)
    try
        input = "probe" => "declare void @probe()"
        call_compiler(Request(; input, output=IR, target, features, has_pipeline=true, pipeline="verify"); is_own=true)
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

read_library(path::AbstractString) = String(path) => read(path, String)
read_library(bytes::AbstractVector{UInt8}) = as_source("library", bytes)

function make_request(ir::Data, label::String, output::Cint, needs_code_object_version::Bool; target::AbstractString,
                      features::AbstractString="", opt_level::Integer=2, libraries=(),
                      max_threads::Union{Nothing,Integer}=nothing, fuse::Bool=false, kernels=(),
                      options::AbstractString="")
    max_threads === nothing || max_threads > 0 ||
        throw(ArgumentError("max_threads must be positive, not $max_threads"))
    return Request(; input=as_source(label, ir), output, target, features, pass_options="level=$opt_level;$options",
                   max_threads=something(max_threads, 0), fuse, needs_code_object_version,
                   kernels=String[String(kernel) for kernel in as_list(kernels)],
                   libraries=Source[read_library(library) for library in as_list(libraries)])
end

"Compiles `ir`, which this process has just written."
compile_ir(ir::Data, label::String, output::Cint; settings...) =
    call_compiler(make_request(ir, label, output, false; settings...); is_own=true)

with_warnings(options::AbstractString) = occursin("warn-of-heap", options) ? options : "warn-of-heap;$options"

function compile_function(f, argtypes, output::Cint; target, name=nothing, options="", settings...)
    (; ir, label) = get_kernel(f, argtypes, triple_of(target), name)
    return compile_ir(ir, label, output; target, options=with_warnings(options), settings...).content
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

function link_code_object(object::String)
    mktempdir() do directory
        write(joinpath(directory, "kernel.o"), object)
        log = IOBuffer()
        lld = `$(Base.Linking.lld()) -flavor gnu --threads=1 -shared --no-undefined kernel.o -o kernel.hsaco`
        success(pipeline(Cmd(lld; dir=directory); stdout=log, stderr=log)) ||
            throw(CompileError("cannot link the code object\n" * rstrip(String(take!(log)))))
        return read(joinpath(directory, "kernel.hsaco"))
    end
end

function make_loadable(code::String, target::AbstractString)
    triple = triple_of(target)
    return triple == PTX_TRIPLE ? code : triple == GCN_TRIPLE ? link_code_object(code) : Vector{UInt8}(code)
end

"""
    compile(f, argtypes; target="sm_90", ...)
    compile(ir; target="sm_90", kernels=[], ...)

Compiles the kernel `f`, for arguments of the concrete `argtypes`, or the Julia IR `ir`, which is text or
bitcode. Gives PTX as a `String` for an NVIDIA `target`, the bytes of a loadable code object for one of
AMD, such as `"gfx90a"`, and those of a SPIR-V module for `"spirv64"`. Throws a [`CompileError`](@ref) for
a kernel that cannot run there. With bitcode as `ir` or as a library, the work is done in another process,
so that damaged bitcode cannot end this one.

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
    request = make_request(ir, "input", NATIVE, triple_of(target) == GCN_TRIPLE; target, options...)
    return make_loadable(call_compiler(request; is_own=false).content, target)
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
    facts = occursin("julia=", pipeline) || is_precompiling() ? "" : facts_json()
    request = Request(; input=as_source("input", ir), output=IR, target, features, has_pipeline=true, pipeline, facts)
    return call_compiler(request; is_own=false).content
end
