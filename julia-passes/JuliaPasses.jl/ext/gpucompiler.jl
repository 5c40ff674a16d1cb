# Takes a client's jobs from GPUCompiler.jl at the point where that would optimize them. Every use of
# GPUCompiler's internals is here. The including module defines `Target`, `Params`, `OVERLAYS`, `USES_MALLOC` and the
# functions `target_options`, `reports_itself`, `own_hooks`, `adapt!` and `finish`.

using GPUCompiler: CompilerConfig, CompilerJob, InvalidIRError

const Job = CompilerJob{Target,Params}

# Our jobs are told by a negative level. It is part of every cache's key, and goes with the job into
# reflection and child kernels. The runtime, whose level is 0, and inference stay shared.
is_ours(job::Job) = job.config.opt_level < 0

with(job::Job; settings...) = CompilerJob(job; config=CompilerConfig(job.config; settings...))
as_theirs(job::Job; settings...) = with(job; opt_level=abs(job.config.opt_level), settings...)

# A copy of a configuration names its level, so only a new one is marked.
function GPUCompiler.CompilerConfig(target::Target, params::Params; opt_level=JuliaPasses.isenabled() ? -2 : 2,
                                    settings...)
    general = Tuple{GPUCompiler.AbstractCompilerTarget,GPUCompiler.AbstractCompilerParams}
    return invoke(CompilerConfig, general, target, params; opt_level, settings...)
end

GPUCompiler.can_throw(@nospecialize(job::Job)) = is_ours(job) || invoke(GPUCompiler.can_throw, Tuple{CompilerJob}, job)

"The functions of the runtime that the library may come to call. Those it finds decide what a throw prints."
function hooks(@nospecialize(job::Job))
    level = debug_level(job)
    reports = level == 0 ? () : level == 1 ? (:report_exception,) : (:report_exception_name, :report_exception_frame)
    return GPUCompiler.Runtime.get.(Symbol[(reports_itself(job) ? () : (:signal_exception, reports...))...,
                                           (USES_MALLOC ? (:malloc,) : ())...])
end

debug_level(job::Job) = hasproperty(job.config, :debug_level) ? job.config.debug_level : Base.JLOptions().debug_level

function GPUCompiler.irgen(@nospecialize(job::Job))
    result = invoke(GPUCompiler.irgen, Tuple{CompilerJob}, job)
    mod = first(result)
    # GPUCompiler links only what a module declares.
    for hook in (is_ours(job) ? hooks(job) : ())
        haskey(LLVM.functions(mod), hook.llvm_name) ||
            LLVM.Function(mod, hook.llvm_name, convert(LLVM.FunctionType, hook))
    end
    is_ours(job) && pkgversion(GPUCompiler) < v"2" && hold!(job, mod, keys(last(result)))
    return result
end

const HOLDER = "julia_held"

"GPUCompiler 1 runs `globalopt` before it links. That would drop the hooks, and fold the `constants` into the code."
function hold!(@nospecialize(job::Job), mod::LLVM.Module, constants)
    held = LLVM.Constant[LLVM.functions(mod)[hook.llvm_name] for hook in hooks(job)]
    for variable in LLVM.globals(mod)
        LLVM.name(variable) in constants || continue
        LLVM.constant!(variable, false)
        push!(held, variable)
    end
    list = LLVM.ConstantStruct(held)
    # Each child kernel brings its own.
    LLVM.initializer!(LLVM.GlobalVariable(mod, LLVM.value_type(list), "$(HOLDER)_$(objectid(job))"), list)
end

function release!(mod::LLVM.Module)
    for holder in filter(startswith(HOLDER) ∘ LLVM.name, collect(LLVM.globals(mod)))
        for held in LLVM.operands(LLVM.initializer(holder))
            held isa LLVM.GlobalVariable && LLVM.constant!(held, true)
        end
        LLVM.erase!(holder)
    end
end

"GPUCompiler copies some constants to the device, where the library could not tell what they are."
function restore_addresses(mod::LLVM.Module, addresses)
    for (name, address) in addresses
        haskey(LLVM.globals(mod), name) && address != C_NULL || continue
        variable = LLVM.globals(mod)[name]
        type = LLVM.global_value_type(variable)
        LLVM.initializer!(variable, LLVM.const_inttoptr(LLVM.ConstantInt(UInt(address)), type))
    end
end

# A client's overlays keep inference from folding these, as it does on the host, and `reinterpret` needs that.
# The values are Base's, so the client's own compiler may see them too.
@generated is_packed(::Type{T}) where {T} = Base.ispacked(T)
@generated packed_size(::Type{T}) where {T} = Base.packedsize(T)
@generated same_padding(::Type{A}, ::Type{B}) where {A,B} = Base.struct_subpadding(A, B)
Base.Experimental.@overlay OVERLAYS Base.ispacked(::Type{T}) where {T} = is_packed(T)
Base.Experimental.@overlay OVERLAYS Base.packedsize(::Type{T}) where {T} = packed_size(T)
Base.Experimental.@overlay OVERLAYS Base.struct_subpadding(::Type{A}, ::Type{B}) where {A,B} = same_padding(A, B)

# The library knows a message by this call, which `always_inline` would take apart.
Base.Experimental.@overlay OVERLAYS Base.string(a::String, b::Number, rest...) = @noinline Base.print_to_string(a, b, rest...)
Base.Experimental.@overlay OVERLAYS Base.string(a::Number, b::String, rest...) = @noinline Base.print_to_string(a, b, rest...)

"Whether `instruction` is from the function `name` in that source file of `package`."
function comes_from(instruction::LLVM.Instruction, name::Symbol, package::Module, file::String)
    path = normpath(pkgdir(package), "src", file)
    return any(frame -> frame.func == name && string(frame.file) == path, GPUCompiler.backtrace(instruction))
end

function describe_objects(@nospecialize(job::Job), mod::LLVM.Module)
    # From Julia 1.11 every address is in a variable.
    ir = VERSION < v"1.11-" ? string(mod) :
         join([string.(LLVM.globals(mod)); LLVM.name.(LLVM.functions(mod))], '\n')
    # A client compiles in an old world, which lacks the user's globals.
    description = parse(LLVM.Module, Base.invokelatest(JuliaPasses.describe_objects, ir, job.source))
    LLVM.datalayout!(description, LLVM.datalayout(mod))
    LLVM.link!(mod, description)
end

compile_as_usual(output::Symbol, @nospecialize(job::Job)) =
    invoke(GPUCompiler.compile_unhooked, Tuple{Symbol,CompilerJob}, output, job)

"The module of `job`, linked but not optimized, and what GPUCompiler knows about it."
function emit(@nospecialize(job::Job))
    job.config.validate && GPUCompiler.check_invocation(job)
    mod, meta = compile_as_usual(:llvm, with(job; optimize=false, cleanup=false, validate=false, only_entry=false))
    release!(mod)
    restore_addresses(mod, get(meta, :gv_to_value, ()))
    describe_objects(job, mod)
    # The runtime's boxes bring hooks along.
    wanted = [hook.llvm_name for hook in hooks(job)]
    for name in ("gpu_malloc", "gpu_report_exception", "gpu_signal_exception")
        name ∉ wanted && haskey(LLVM.functions(mod), name) && LLVM.name!(LLVM.functions(mod)[name], "unused")
    end
    adapt!(job, mod)
    return mod, meta
end

function lowering_options(@nospecialize(job::Job))
    options = ["julia=$(VERSION.major).$(VERSION.minor)"]
    # An empty name keeps the library from taking the entry for a kernel.
    push!(options, job.config.kernel ? "kernel-state=$(sizeof(GPUCompiler.kernel_state_type(job)))" : "kernel=")
    debug_level(job) >= 2 && push!(options, "full-debug-info")
    return join(options, ';')
end

"`refusal` as the exception that programs catch, if it has source lines."
function as_invalid_ir(@nospecialize(job::Job), refusal::JuliaPasses.CompileError)
    findings = eachmatch(r"^in .*?: (.*)\n((?:  \[\d+\] .*\n?)+)(?:  hint: (.*))?"m, refusal.msg)
    errors = map(collect(findings)) do (what, frames, hint)
        places = eachmatch(r"\] (.*?) at (.*):(\d+)$"m, frames)
        trace = [StackTraces.StackFrame(Symbol(name), Symbol(file), parse(Int, line)) for (name, file, line) in places]
        GPUCompiler.IRError(("code: " * what * (hint === nothing ? "" : "; $hint"), trace, nothing))
    end
    return isempty(errors) ? refusal : InvalidIRError(job, errors)
end

"Like the module of `entry` after lowering, as far as a client looks at it: the names."
function outline(entry::String, symbols)
    mod = LLVM.Module(entry)
    type = LLVM.FunctionType(LLVM.VoidType())
    foreach(name -> LLVM.Function(mod, name, type), symbols.undefined)
    foreach(name -> LLVM.GlobalVariable(mod, LLVM.Int8Type(), name), symbols.variables)
    defined = LLVM.Function(mod, entry, type)
    LLVM.IRBuilder() do builder
        LLVM.position!(builder, LLVM.BasicBlock(defined, ""))
        LLVM.ret!(builder)
    end
    return (; ir=mod, entry=defined)
end

"A client's static assertion says best what a GPU lacks. Only GPUCompiler knows its message."
function check_assertions(@nospecialize(job::Job))
    try
        compile_as_usual(:llvm, as_theirs(job))
    catch refusal
        refusal isa InvalidIRError || return
        failed = filter(error -> first(error) == "static assertion failed", refusal.errors)
        isempty(failed) || throw(InvalidIRError(job, failed))
    end
end

"The reply of the library, with `mod` as `output`."
function lower(@nospecialize(job::Job), mod::LLVM.Module, output::Cint)
    reply = try
        # The label leaves out the types, which are slow to print.
        JuliaPasses.compile_ir(convert(Vector{UInt8}, mod), String(job.source.def.name), output;
                               opt_level=-job.config.opt_level, options=lowering_options(job),
                               libraries=own_hooks(job), target_options(job)...)
    catch refusal
        refusal isa JuliaPasses.CompileError || rethrow()
        haskey(LLVM.functions(mod), "gpu_static_assert") && check_assertions(job)
        rethrow(as_invalid_ir(job, refusal))
    end
    unknown = filter(name -> !GPUCompiler.isintrinsic(job, name), reply.symbols.undefined)
    if job.config.validate && !isempty(unknown)
        # It names the calls, and has the messages of failed static assertions.
        compile_as_usual(:llvm, as_theirs(job))
        throw(JuliaPasses.CompileError("$(job.source) calls functions that the GPU lacks: $(join(unknown, ", "))"))
    end
    return reply
end

function GPUCompiler.compile_unhooked(output::Symbol, @nospecialize(job::Job))
    is_ours(job) && job.config.toplevel || return compile_as_usual(output, job)
    # Julia's LLVM cannot read what ours makes, so whoever wants a module gets GPUCompiler's.
    output in (:asm, :obj) || return compile_as_usual(output, as_theirs(job))
    mod, meta = emit(job)
    (; content, symbols) = lower(job, mod, output == :asm ? JuliaPasses.ASSEMBLY : JuliaPasses.NATIVE)
    return finish(job, content), (; meta..., outline(LLVM.name(meta.entry), symbols)...)
end

function GPUCompiler.code_llvm(io::IO, @nospecialize(job::Job); settings...)
    is_ours(job) && get(settings, :optimize, job.config.optimize) ||
        return invoke(GPUCompiler.code_llvm, Tuple{IO,CompilerJob}, io, job; settings...)
    text = GPUCompiler.JuliaContext() do _
        shown = with(job; validate=false, strip=!get(settings, :raw, false))
        mod, meta = emit(shown)
        whole = lower(shown, mod, JuliaPasses.IR).content
        entry = Regex("^define [^@]*@\"?\\Q$(LLVM.name(meta.entry))\\E\"?\\(.*?^}\n", "ms")
        get(settings, :dump_module, false) ? whole : String(match(entry, whole).match)
    end
    return GPUCompiler.highlight(io, text, "llvm")
end
