# The inputs of a program, and what Julia makes of them.

const UNWRITTEN = 0xee

struct Case
    memory::Vector{UInt8}
    parameters::Vector{Vector{UInt8}}
end

@native store_sample(r::Stream, ::Type{T}, p) where {T} = unsafe_store!(Ptr{unsigned_of(T)}(p), sample(r, T))

@native function sample_bytes(r::Stream, size::Int, numbers)
    bytes = fill(UNWRITTEN, size)
    GC.@preserve bytes for (offset, T) in numbers
        store_sample(r, T, pointer(bytes) + offset)
    end
    return bytes
end

function region_leaves(regions)
    found = Tuple{Int,DataType}[]
    for region in regions, n in 0:region.count-1
        leaves(region.type, region.offset + n * sizeof(region.type), found)
    end
    return found
end

function make_cases(r::Stream, program::Program, count::Int)
    inputs = region_leaves(filter(region -> region.is_input, program.regions))
    parameters = Any[(sizeof(T), leaves(T)) for T in program.parameters]
    return Case[Case(sample_bytes(r, program.size, inputs), [sample_bytes(r, layout...) for layout in parameters]) for _ in 1:count]
end

"For each byte of the memory, whether it is compared: all are, but for padding."
@native function compared_bytes(program::Program)
    compared = fill(true, program.size)
    for region in program.regions
        fill!(view(compared, region.offset+1:region_end(region)), false)
    end
    for (offset, T) in region_leaves(program.regions)
        fill!(view(compared, offset+1:offset+sizeof(T)), true)
    end
    return compared
end

"The kernel that `source` defines."
function evaluate(source::String)
    scope = Module(:Generated)
    Core.eval(scope, :(using Main.Prelude; using Main.Prelude: chop))
    return include_string(scope, source, "kernel.jl")
end

interpret(kernel, arguments...) = kernel(arguments...)
@native run_natively(kernel::F, arguments::Vararg{Any,N}) where {F,N} = kernel(arguments...)

"The memory after Julia has run the kernel, with `interpret` or `run_natively`."
function reference(run, kernel, program::Program, case::Case)
    size = program.size
    space = Vector{UInt8}(undef, size + ALIGNMENT)
    GC.@preserve space case begin
        start = -UInt(pointer(space)) % ALIGNMENT % Int + 1
        unsafe_copyto!(pointer(space, start), pointer(case.memory), size)
        arguments = Any[unsafe_load(Ptr{T}(pointer(bytes))) for (T, bytes) in zip(program.parameters, case.parameters)]
        try
            Base.invokelatest(run, kernel, pointer(space, start), arguments...)
        catch error
            error isa Union{BoundsError,DivideError,DomainError,InexactError,OverflowError} || rethrow()
        end
    end
    return space[start:start+size-1]
end

has_thrown(memory::Vector{UInt8}) = memory[1] == UNWRITTEN

"The offset of the first byte that differs, if any does."
@native function first_difference(expected::Vector{UInt8}, found::Vector{UInt8}, compared::Vector{Bool})
    expected == found && return nothing
    for n in eachindex(compared)
        expected[n] == found[n] || !compared[n] || return n - 1
    end
end

"The value at `offset`, as Julia code."
function spell(T, bytes::Vector{UInt8}, offset::Int)
    numbers = leaves(T, offset)
    function next(S)
        is_scalar(S) || return construct(next, S)
        start, _ = popfirst!(numbers)
        return spell(S, GC.@preserve bytes unsafe_load(Ptr{unsigned_of(S)}(pointer(bytes) + start)))
    end
    return next(T)
end

function describe(program::Program, case::Case)
    arguments = Any[spell(T, bytes, 0) for (T, bytes) in zip(program.parameters, case.parameters)]
    lines = ["kernel($(program.memory), $(join(arguments, ", ")))"]
    for region in program.regions
        region.is_input || continue
        push!(lines, "at $(region.offset): $(spell(NTuple{region.count,region.type}, case.memory, region.offset))")
    end
    return join(lines, '\n')
end

function describe(program::Program, offset::Int, expected::Vector{UInt8}, found::Vector{UInt8})
    offset == 0 && return has_thrown(expected) ? "only Julia throws" : "only the device throws"
    for region in program.regions, (start, T) in region_leaves((region,))
        start <= offset < start + sizeof(T) || continue
        return "at $(region.offset) + $(start - region.offset), Julia has $(spell(T, expected, start)) " *
               "and the device $(spell(T, found, start))"
    end
    return "the device writes at $offset, between two values"
end
