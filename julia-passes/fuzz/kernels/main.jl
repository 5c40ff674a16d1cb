# Generates kernels, and compares what they compute on the device with what Julia computes.
#
#   julia --compile=min -O0 --project=../../JuliaPasses.jl main.jl PTXAS LABEL=LIBRARY...
#
# forklib/fuzz_kernels.py starts this, and again after a crash. With --compile=min, Julia interprets the
# kernels, which is quicker than compiling them. PTXAS may be empty.
#
# A request is a line with a seed, `reduce` or nothing, and a pattern in the PTX and its replacement, with
# tabs between. The answers are lines that start with `@`, and the last one is `@done`, or `@lost`
# if a fault has ended a GPU's context, and with it this process.
import JuliaPasses

include("prelude.jl")
using .Prelude: Duo, Trio, Box, Lanes
foreach(include, ("native.jl", "random.jl", "expressions.jl", "programs.jl", "cases.jl", "driver.jl", "reduce.jl"))

const CASES = 10
const LEVELS = (0, 2)
"One seed in so many has one of its outputs assembled."
const ASSEMBLED = 7
"For one seed in so many, the reference is Julia's compiled code from the start."
const COMPILED = 9
"With this hook a throw ends the thread, and not the context."
const HOOK = Vector{UInt8}("define void @gpu_signal_exception() {\n  ret void\n}\n")

const PTXAS = ARGS[1]
const TARGET, IS_SIMULATED = open_device()

struct Variant
    label::String
    library::Handle
    level::Int
end

const VARIANTS = Variant[]
for argument in ARGS[2:end]
    label, path = split(argument, '='; limit=2)
    library = withenv(JuliaPasses.open_library, "JULIA_PASSES_LIBRARY" => path)
    append!(VARIANTS, Variant("$label -O$level", library, level) for level in LEVELS)
end

function tell(kind::String, first::String="", second::String="")
    escape(field) = replace(field, '\n' => '\r', '\t' => ' ')
    @ccall printf("\n@%s\t%s\t%s\n"::Cstring; kind::Cstring, escape(first)::Cstring, escape(second)::Cstring)::Cint
    Libc.flush_cstdio()
end

"A kernel with its inputs, and Julia's results."
struct Trial
    seed::Int
    edit::Union{Nothing,Pair}
    program::Program
    cases::Vector{Case}
    compared::Vector{Bool}
    kernel::Any
    expected::Vector{Vector{UInt8}}
end

argument_types(program::Program) = (program.memory, program.parameters...)

function Trial(seed::Int, edit, program::Program, cases::Vector{Case}, source::String)
    tell("stage", "Julia")
    kernel = evaluate(source)
    # This comes first: Julia 1.10 infers no `ntuple` that it has interpreted before.
    tell("stage", "generating IR")
    Base.invokelatest(JuliaPasses.code_llvm, devnull, kernel, argument_types(program); target=TARGET, optimize=false)
    tell("stage", "Julia")
    run = seed % COMPILED == 0 ? run_natively : interpret
    expected = Vector{UInt8}[reference(run, kernel, program, case) for case in cases]
    return Trial(seed, edit, program, cases, compared_bytes(program), kernel, expected)
end

has_hook(trial::Trial) = !IS_SIMULATED || isodd(trial.seed)

"The package keeps Julia's IR until a method is defined, so all variants share one inference."
function compile(trial::Trial, variant::Variant)
    JuliaPasses.LIBRARY[] = variant.library
    ptx = Base.invokelatest(JuliaPasses.compile, trial.kernel, argument_types(trial.program);
                            target=TARGET, opt_level=variant.level, options="heap=$(4 << 20)",
                            libraries=has_hook(trial) ? (HOOK,) : ())
    return trial.edit === nothing ? ptx : replace(ptx, trial.edit)
end

"What ptxas has against `ptx`, if anything."
function assemble(ptx::String)
    tell("assembled")
    mktempdir() do directory
        write(joinpath(directory, "kernel.ptx"), ptx)
        command = Cmd(`$PTXAS -arch=$TARGET -O0 kernel.ptx -o kernel.cubin`; dir=directory)
        log = joinpath(directory, "log")
        success(pipeline(command; stderr=log)) ? nothing : read(log, String)
    end
end

"The outcome, and the details, of running `ptx` on each case."
function execute(trial::Trial, ptx::String)
    (; program, compared) = trial
    loaded = load_module(ptx)
    try
        for (case, expected) in zip(trial.cases, trial.expected)
            tell("launch")
            failure(outcome, details) = (tell("inputs", describe(program, case)); (outcome, details))
            status, found = launch(loaded, case.memory, case.parameters, IS_SIMULATED)
            wanted = has_thrown(found) && !has_hook(trial) ? ASSERTION_FAILED : SUCCESS
            status == wanted || return failure("fault", "the launch ends with $(status_name(status))")
            first_difference(expected, found, compared) === nothing && continue
            # The interpreter has faults of its own: it truncates the amount of a shift, for one.
            expected = reference(run_natively, trial.kernel, program, case)
            offset = first_difference(expected, found, compared)
            offset === nothing || return failure("differs", describe(program, offset, expected, found))
        end
    finally
        unload_module(loaded)
    end
    return "same", ""
end

function judge(trial::Trial, variant::Variant, assembles::Bool)
    tell("stage", variant.label)
    try
        ptx = compile(trial, variant)
        complaint = assembles ? assemble(ptx) : nothing
        return complaint === nothing ? execute(trial, ptx) : ("rejected", complaint)
    catch error
        error isa JuliaPasses.CompileError && return "refused", error.msg
        error isa DriverError && return "fault", sprint(showerror, error)
        rethrow()
    end
end

function shorten(trial::Trial, variant::Variant, outcome::String)
    attempt(source) = Trial(trial.seed, trial.edit, trial.program, trial.cases, source)
    source = reduce_source(trial.program.source) do shorter
        candidate = try
            attempt(shorter)
        catch error
            error isa UndefVarError ? (return false) : rethrow()
        end
        judge(candidate, variant, outcome == "rejected")[1] == outcome
    end
    tell("source", source)
    return judge(attempt(source), variant, outcome == "rejected")
end

function serve(seed::Int, reduces::Bool, edit)
    r = Stream(next!(Stream(seed % UInt64)))
    program = generate(r)
    tell("source", program.source)
    trial = Trial(seed, edit, program, make_cases(r, program, CASES), program.source)
    tell("cases", string(CASES), string(count(has_thrown, trial.expected)))
    for (n, variant) in enumerate(VARIANTS)
        assembles = !isempty(PTXAS) && seed % ASSEMBLED == 0 && n == seed ÷ 2ASSEMBLED % length(VARIANTS) + 1
        outcome, details = judge(trial, variant, assembles)
        is_lost = outcome == "fault" && !IS_SIMULATED
        if reduces && outcome != "same" && !is_lost
            (outcome, details), reduces = shorten(trial, variant, outcome), false
        end
        tell("outcome", outcome, details)
        is_lost && (tell("lost"); exit())
    end
end

# The package warns of a kernel that always throws.
Base.CoreLogging.disable_logging(Base.CoreLogging.Warn)

for request in eachline(stdin)
    seed, mode, pattern, replacement = split(request, '\t')
    serve(parse(Int, seed), mode == "reduce", isempty(pattern) ? nothing : Regex(pattern) => SubstitutionString(replacement))
    tell("done")
end
