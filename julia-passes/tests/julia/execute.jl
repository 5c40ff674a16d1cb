# Runs the functions of cases.jl, as compiled by somebody else, inside this Julia.
#
#   julia execute.jl MODULE
#
# It writes their unoptimized IR to MODULE, and prints lines of a kind, a name and a value:
#
#   case NAME WRAPPER     the function of the module that runs a case
#   symbol NAME ADDRESS   what the module may call, and `collect`, which belongs before each safepoint
#   fact NAME VALUE       `tls-offset`, and the address of the word `mutant`
#
# An empty line ends them. It then answers each line `LIBRARY CASE MUTANT` of its input with `agrees`,
# `fails with collections` or `always fails`. To fail is to crash, hang, throw or return another value.
using Libdl

include("unoptimized.jl")
include("cases.jl")

const ARGUMENT = 5
const MUTANT = Ref(0)

# A quick collection is far cheaper than a full one, but frees only young objects. So a
# case runs with one before every safepoint, which ages objects and so tries the barriers; and then
# once for each safepoint with one there alone, where all that the case has allocated is young.
const EVERY = 0
const NEVER = -1
const CHOSEN = Ref(NEVER)
const PASSED = Ref(0)
const FULL = Ref(false)
const ALSO_FULL = haskey(ENV, "JULIA_PASSES_TEST_FULL_GC")

function at_safepoint()
    PASSED[] += 1
    CHOSEN[] in (EVERY, PASSED[]) && GC.gc(FULL[])
    return nothing
end

function call(wrapper::Ptr{Cvoid}, @nospecialize(case), chosen::Int, full::Bool)
    CHOSEN[], FULL[], PASSED[] = chosen, full, 0
    return ccall(wrapper, Any, (Any, Ptr{Any}, UInt32), case, Any[ARGUMENT], 1)
end

function runs_undisturbed(wrapper::Ptr{Cvoid}, @nospecialize(case), expected::Int)
    return call(wrapper, case, NEVER, false) === expected && PASSED[] > 0
end

function survives_collections(wrapper::Ptr{Cvoid}, @nospecialize(case), expected::Int)
    call(wrapper, case, EVERY, false) === expected || return false
    for chosen in 1:PASSED[]
        call(wrapper, case, chosen, false) === expected || return false
    end
    return !ALSO_FULL || MUTANT[] != 0 || call(wrapper, case, EVERY, true) === expected
end

# A child process contains the damage. It cannot compile, so all that it calls has run before.
function holds_in_child(check, wrapper::Ptr{Cvoid}, @nospecialize(case), expected::Int)
    child = @ccall fork()::Cint
    systemerror("fork", child < 0)
    if child == 0
        PR_SET_DUMPABLE, SIGILL, SIGABRT, SIGBUS, SIGSEGV = 4, 4, 6, 7, 11
        @ccall prctl(PR_SET_DUMPABLE::Cint; 0::Clong)::Cint
        for signal in (SIGILL, SIGABRT, SIGBUS, SIGSEGV)
            @ccall signal(signal::Cint, C_NULL::Ptr{Cvoid})::Ptr{Cvoid}
        end
        # A lost object can also cause an endless loop. A case needs a few hundredths of a second.
        RLIMIT_CPU, seconds = 0, MUTANT[] == 0 ? 100 : 1
        @ccall setrlimit(RLIMIT_CPU::Cint, Culong[seconds, seconds]::Ptr{Culong})::Cint
        @ccall alarm((60seconds)::Cuint)::Cuint
        MUTANT[] == 0 || @ccall close(2::Cint)::Cint
        holds = false
        try
            holds = check(wrapper, case, expected)
        finally
            @ccall _exit((!holds)::Cint)::Cvoid
        end
    end
    status = Ref{Cint}()
    systemerror("waitpid", (@ccall waitpid(child::Cint, status::Ptr{Cint}, 0::Cint)::Cint) < 0)
    return status[] == 0
end

function verdict(wrapper::Ptr{Cvoid}, @nospecialize(case), expected::Int)
    GC.gc(false) # Or each child would collect the same garbage.
    holds_in_child(runs_undisturbed, wrapper, case, expected) || return "always fails"
    holds_in_child(survives_collections, wrapper, case, expected) || return "fails with collections"
    return "agrees"
end

function compiled(instance::Core.MethodInstance)
    code = isdefined(instance, :cache) ? instance.cache : nothing
    while code !== nothing && code.specptr == C_NULL
        code = isdefined(code, :next) ? code.next : nothing
    end
    return code
end

function callees(instance::Core.MethodInstance)
    found = Core.MethodInstance[]
    for statement in only(Base.code_typed_by_type(instance.specTypes)).first.code
        if Meta.isexpr(statement, :invoke)
            target = statement.args[1]
            push!(found, target isa Core.CodeInstance ? target.def : target)
        end
    end
    return unique!(found)
end

const MODULES = Dict{Core.MethodInstance,String}()

defined(ir::String, prefix::String) = match(Regex("^define .*@(\"?$(prefix)_[^(]+)\\(", "m"), ir)[1]

"Adds the IR of a function and of those of Cases that it calls. Prints the addresses of the others."
function add(instance::Core.MethodInstance)
    haskey(MODULES, instance) && return MODULES[instance]
    ir = unoptimized_ir(instance)
    targets = callees(instance)
    for declared in eachmatch(r"^declare .*@(\"?(j1?)_(.+?)_\d+\"?)\("m, ir)
        symbol, convention, name = declared.captures
        candidates = filter(target -> string(target.def.name) == name, targets)
        address = C_NULL # For what is only called to throw, and so was never compiled.
        if convention == "j1"
            address = cglobal(:jl_apply_generic)
        elseif length(candidates) == 1 && candidates[1].def.module === Cases
            ir = replace(ir, "@$symbol(" => "@$(defined(add(candidates[1]), "julia"))(")
            continue
        elseif length(candidates) == 1 && compiled(candidates[1]) !== nothing
            address = compiled(candidates[1]).specptr
        end
        println("symbol ", symbol, " ", UInt(address))
    end
    return MODULES[instance] = ir
end

function main(path)
    cases = Dict{String,Tuple{Any,String,Int}}()
    for case in Cases.ALL
        expected = get(Cases.EXPECTED, nameof(case), Base.invokelatest(case, ARGUMENT))
        instance = only(Base.specializations(only(methods(case))))
        call(compiled(instance).invoke, case, NEVER, false)
        wrapper = defined(add(instance), "jfptr")
        cases[string(case)] = (case, wrapper, expected)
        println("case ", case, " ", wrapper)
    end
    write_linked(path, collect(values(MODULES)))

    collector = @cfunction(at_safepoint, Cvoid, ())
    ccall(collector, Cvoid, ())
    GC.gc(true)
    GC.gc(false)
    println("symbol collect ", UInt(collector))
    println("fact mutant ", UInt(pointer_from_objref(MUTANT)))
    println("fact tls-offset ", unsafe_load(cglobal(:jl_tls_offset, Int)))
    println()
    flush(stdout)

    dlopen("libjulia-internal", RTLD_GLOBAL)
    for request in eachline(stdin)
        library, name, mutant = rsplit(request; limit=3)
        case, wrapper, expected = cases[name]
        MUTANT[] = parse(Int, mutant)
        println(verdict(dlsym(dlopen(library, RTLD_NOW), wrapper), case, expected))
        flush(stdout)
    end
end

main(ARGS[1])
