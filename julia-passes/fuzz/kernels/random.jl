# Random numbers that are the same in every Julia, and random types and values.

mutable struct Stream
    state::UInt64
end

"SplitMix64."
function next!(r::Stream)
    x = r.state += 0x9e3779b97f4a7c15
    x = (x ⊻ x >> 30) * 0xbf58476d1ce4e5b9
    x = (x ⊻ x >> 27) * 0x94d049bb133111eb
    return x ⊻ x >> 31
end

@native below(r::Stream, count::Int) = rem(next!(r), count % UInt64) % Int
between(r::Stream, low::Int, high::Int) = low + below(r, high - low + 1)
chance(r::Stream, percent::Int) = below(r, 100) < percent
pick(r::Stream, items) = items[below(r, length(items)) + 1]

"""
Evaluates one of the lines `weight => expression`, by their weights. A weight may be multiplied by a
condition.
"""
macro choose(stream, block)
    lines = [line.args[2:3] for line in block.args if line isa Expr]
    code = foldr(enumerate(lines); init=nothing) do (n, (_, expression)), rest
        :(chosen == $n ? $(esc(expression)) : $rest)
    end
    return :(let chosen = weighted($(esc(stream)), $(Expr(:tuple, (esc(line[1]) for line in lines)...))); $code end)
end

function weighted(r::Stream, weights::Tuple)
    total, n = 0, 0
    while n < nfields(weights)
        total += getfield(weights, n += 1)
    end
    left = below(r, total)
    while (left -= getfield(weights, n)) >= 0
        n -= 1
    end
    return n
end

## Types

const INTEGERS = Any[Int8, UInt8, Int16, UInt16, Int32, UInt32, Int64, UInt64, Int128, UInt128]
const FLOATS = Any[Float16, Float32, Float64]
# Those of 128 bits take by far the longest to compile.
const COMMON_INTEGERS = Any[INTEGERS; INTEGERS[1:8]; INTEGERS[5:8]]
const SCALARS = Any[COMMON_INTEGERS; FLOATS; FLOATS; FLOATS; Bool; Bool]
const LANE_TYPES = Any[INTEGERS[1:4]; INTEGERS[1:8]; FLOATS; Float32]

is_scalar(@nospecialize T) = T isa DataType && T <: Real
is_vector(T) = T isa DataType && T <: Tuple && fieldtype(T, 1) <: VecElement
is_array(T) = T isa DataType && T <: Tuple && T <: NTuple{fieldcount(T),fieldtype(T, 1)}
unsigned_of(T) = (UInt8, UInt16, UInt32, UInt64, UInt128)[trailing_zeros(sizeof(T))+1]

function vector_type(r::Stream)
    T = pick(r, LANE_TYPES)
    return Lanes{min(pick(r, (2, 2, 3, 3, 4, 4, 8, 16)), 32 ÷ sizeof(T)),T}
end

"A type whose values are their bytes."
function plain_type(r::Stream, depth::Int=2)
    field() = plain_type(r, depth - 1)
    @choose r begin
        8 => pick(r, SCALARS)
        2 => vector_type(r)
        2 * (depth > 0) => Duo{field(),field()}
        1 * (depth > 0) => Trio{field(),field(),field()}
        1 * (depth > 0) => Tuple{field(),field()}
        2 * (depth > 0) => NTuple{between(r, 2, 5),field()}
        1 * (depth > 1) => large_type(r)
    end
end

"A struct of more than 128 bytes, most likely with padding."
function large_type(r::Stream)
    T = pick(r, (Int32, Float32, UInt64, Float64, Int128, Duo{Int8,Int64}, Lanes{3,Float32}))
    return Duo{pick(r, SCALARS),NTuple{128 ÷ sizeof(T) + below(r, 3),T}}
end

"Julia would join two structs into an abstract type, so there is one at most."
function union_type(r::Stream)
    third = @choose r begin
        2 => Union{}
        2 => Nothing
        1 => pick(r, SCALARS)
        1 => Duo{pick(r, SCALARS),pick(r, SCALARS)}
    end
    T = Union{pick(r, SCALARS),chance(r, 20) ? Nothing : pick(r, SCALARS),third}
    return T isa Union ? T : union_type(r)
end

"In an order that does not depend on the Julia."
members(T::Union) = sort!(Base.uniontypes(T); by=spell)

function any_type(r::Stream, depth::Int=2)
    @choose r begin
        8 => pick(r, SCALARS)
        6 => plain_type(r, depth)
        2 => union_type(r)
        2 * (depth > 0) => Box{any_type(r, depth - 1),plain_type(r, depth - 1)}
        1 * (depth > 0) => Duo{any_type(r, depth - 1),any_type(r, depth - 1)}
    end
end

function spell(T)
    list(types) = joined(Any[spell(type) for type in types], ",")
    T isa Union && return "Union{$(list(members(T)))}"
    isempty(T.parameters) && return String(T.name.name)
    is_vector(T) && return "Lanes{$(fieldcount(T)),$(spell(T.parameters[1].parameters[1]))}"
    is_array(T) && return "NTuple{$(fieldcount(T)),$(spell(T.parameters[1]))}"
    return "$(nameof(T)){$(list(T.parameters))}"
end

"The offset and the type of each number in a `T` at `offset`."
@native function leaves(T::DataType, offset::Int=0, found=Tuple{Int,DataType}[])
    @nospecialize T
    is_scalar(T) && return push!(found, (offset, T))
    for n in 1:fieldcount(T)
        leaves(fieldtype(T, n), offset + fieldoffset(T, n) % Int, found)
    end
    return found
end

## Values, as bits

const POWERS = (0, 1, 3, 4, 5, 6, 7, 8, 11, 15, 16, 23, 24, 31, 32, 52, 53, 63, 64, 127)

function float_edges(T)
    powers = Any[T(ldexp(1.0, n)) for n in POWERS]
    others = Any[T(0), T(0), T(0.1), T(0.5), T(1.5), T(2.5), T(3), T(Inf), T(NaN), floatmin(T), floatmax(T)]
    return UInt128[reinterpret(unsigned_of(T), x) for x in Any[powers; others; others]]
end

const FLOAT_EDGES = IdDict{Any,Vector{UInt128}}(T => float_edges(T) for T in FLOATS)

"A number of type `T`, as an unsigned one of its size. About half are at an edge, or next to one."
@native function sample(r::Stream, ::Type{T}) where {T}
    U, kind = unsigned_of(T), below(r, 8)
    T === Bool && return (kind & 1) % U
    kind < 2 && return (sizeof(T) > 8 ? UInt128(next!(r)) << 64 | next!(r) : next!(r)) % U
    sign, step = one(U) << (8sizeof(T) - 1), pick(r, (0, 0, 1, -1)) % U
    if T <: AbstractFloat
        kind < 4 && return reinterpret(U, T(between(r, -3000, 3000) / 7))
        return (pick(r, FLOAT_EDGES[T]) % U + step) ⊻ (chance(r, 35) ? sign : zero(U))
    end
    kind == 2 && return sign + step
    magnitude = kind == 3 ? below(r, 4) % U : kind == 4 ? below(r, 140) % U : one(U) << pick(r, POWERS) + step
    return chance(r, 25) ? -magnitude : magnitude
end

function spell(T, bits::Unsigned)
    hex = "0x" * string(bits; base=16, pad=2sizeof(T))
    T === Bool && return string(bits != 0)
    T <: Unsigned && return hex
    T <: Signed && -1000 < bits % T < 1000 && return "$(spell(T))($(bits % T % Int))"
    return "reinterpret($(spell(T)), $hex)"
end

"A value of type `T`, whose fields or elements `part` writes, given their types."
function construct(part, T)
    T <: VecElement && return "VecElement($(part(fieldtype(T, 1))))"
    fields = Any[F <: VecElement ? construct(part, F) : part(F) for F in T.parameters]
    return "$(T <: Tuple ? "" : spell(T))($(joined(fields, ", ")))"
end

function literal(r::Stream, T)
    T === Nothing && return "nothing"
    T isa Union && return literal(r, pick(r, members(T)))
    return is_scalar(T) ? spell(T, sample(r, T)) : construct(F -> literal(r, F), T)
end
