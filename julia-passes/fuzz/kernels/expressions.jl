# Random expressions. Julia defines every bit of each value, except for those of `inexact`.

"""
A variable, or a part of one. Its `path` has pieces of text and, for each index that is to be
computed, the length of the tuple.
"""
struct Place
    path::Vector{Any}
    type::Type
    assignable::Bool
end

"A part of the kernel's memory, with `count` values."
struct Region
    offset::Int
    type::DataType
    count::Int
    is_input::Bool
end

struct Callee
    name::String
    parameters::Vector{Any}
    result::Type
end

Base.@kwdef mutable struct Generator
    r::Stream
    "What the code that is being written can see."
    places::Vector{Place} = []
    "How many more operations may throw. A throw hides all that follows it."
    throws::Int
    callees::Vector{Callee} = []
    "How many callees are being written."
    nesting::Int = 0
    definitions::Vector{String} = []
    regions::Vector{Region} = []
    names::Int = 0
end

fresh(g::Generator, prefix::String) = "$prefix$(g.names += 1)"
may_throw(g::Generator) = g.throws > 0
throwing(g::Generator, text::String) = (g.throws -= 1; text)

"Follows fields and elements of `place` at random, and gives each step."
function parts(r::Stream, place::Place)
    T = place.type
    (T isa Union || T === Nothing || is_scalar(T)) && return Place[]
    n = between(r, 1, fieldcount(T))
    step = !(T <: Tuple) ? ".$(fieldname(T, n))" : is_array(T) && chance(r, 60) ? fieldcount(T) : "[$n]"
    part = is_vector(T) ? Place(Any[place.path; step; ".value"], fieldtype(fieldtype(T, 1), 1), false) :
                          Place(Any[place.path; step], fieldtype(T, n), ismutabletype(T))
    return pushfirst!(parts(r, part), part)
end

function declare!(g::Generator, name::String, T; assignable::Bool=true)
    place = Place(Any[name], T, assignable)
    push!(g.places, place)
    append!(g.places, parts(g.r, place), parts(g.r, place))
    return place
end

function subscript(g::Generator, count::Int)
    # A plain variable, since another index could lead here again.
    plain = find_place(place -> length(place.path) == 1 && is_scalar(place.type) && place.type <: Integer, g)
    plain === nothing && return "[$count]"
    name = plain.path[1]
    may_throw(g) && chance(g.r, 10) && return throwing(g, "[index($name, $(count + 1))]")
    return "[index($name, $count)]"
end

mention(g::Generator, place::Place) = joined(Any[step isa Int ? subscript(g, step) : step for step in place.path])

@native function find_place(@nospecialize(accepts), g::Generator)
    found = Place[]
    for place in g.places
        accepts(place) && push!(found, place)
    end
    return isempty(found) ? nothing : pick(g.r, found)
end

"A new input, a variable that may have to be converted, or a constant."
function leaf(g::Generator, T)
    is_scalar(T) && g.nesting == 0 && chance(g.r, 35) && return reading(g, reserve!(g, T, 1, true))
    same = find_place(place -> place.type === T, g)
    same !== nothing && chance(g.r, 75) && return mention(g, same)
    T isa Union && return leaf(g, pick(g.r, members(T)))
    T === Nothing && return "nothing"
    is_scalar(T) || return construct(F -> leaf(g, F), T)
    other = find_place(place -> is_scalar(place.type), g)
    (other === nothing || chance(g.r, 30)) && return literal(g.r, T)
    x = mention(g, other)
    other.type <: Integer && return T <: Integer ? "($x % $(spell(T)))" : "$(spell(T))($x)"
    return T <: Integer ? "(digest($x) % $(spell(T)))" : "tame($(spell(T))($x))"
end

function expression(g::Generator, T, depth::Int)
    (depth <= 0 || T === Nothing) && return leaf(g, T)
    sub(S) = expression(g, S, depth - 1)
    @choose g.r begin
        4 => leaf(g, T)
        1 * isbitstype(T) => "ifelse($(sub(Bool)), $(sub(T)), $(sub(T)))"
        1 => "($(sub(Bool)) ? $(sub(T)) : $(sub(T)))"
        1 => unpack(g, T, depth - 1)
        (is_scalar(T) ? 1 : 5) * (g.nesting < 2) => call(g, T, depth - 1)
        20 => (T isa Union ? alternatives(g, T, depth - 1) :
               T === Bool ? condition(g, depth - 1) :
               T <: Integer ? integer(g, T, depth - 1) :
               T <: AbstractFloat ? float(g, T, depth - 1) : aggregate(g, T, depth - 1))
    end
end

"An integer of which the compiler knows some bits, so that it may choose a narrower instruction."
function bounded(g::Generator, T, depth::Int)
    r, name, x = g.r, spell(T), expression(g, T, depth)
    bits = pick(r, filter(<(8sizeof(T)), POWERS))
    @choose r begin
        2 => "clamp($x, $name($(T <: Signed ? -below(r, 3) : 0)), $name($(pick(r, (0, 1, 127)))))"
        1 => "($x >> $(8sizeof(T) - 1))"
        2 => "($x $(pick(r, (">>", ">>>"))) $(8sizeof(T) - bits))"
        2 => "($x & ($name(1) << $bits - $name(1)))"
    end
end

function shift(g::Generator, T, depth::Int)
    N = chance(g.r, 40) ? unsigned_of(T) : pick(g.r, COMMON_INTEGERS)
    value = chance(g.r, 30) ? bounded(g, T, depth) : expression(g, T, depth)
    amount = @choose g.r begin
        4 => expression(g, N, depth - 1)
        1 => "($(expression(g, N, depth)) & $(pick(g.r, (8sizeof(T) - 1, 127))))"
        1 => string(between(g.r, -2, 8sizeof(T) + 1))
        2 => string(8sizeof(T) - 1)
    end
    return "($value $(pick(g.r, ("<<", "<<", ">>", ">>>"))) $amount)"
end

function integer(g::Generator, T, depth::Int)
    r, name = g.r, spell(T)
    sub(S=T) = expression(g, S, depth)
    other() = sub(pick(r, COMMON_INTEGERS))
    division() = pick(r, ("div", "rem", "div", "rem", "mod", "fld", "cld"))
    narrower() = INTEGERS[2trailing_zeros(sizeof(T))-below(r, 2)]
    @choose r begin
        10 => "($(sub()) $(pick(r, ("+", "-", "*", "*", "&", "|", "⊻"))) $(sub()))"
        2 => "$(pick(r, ("min", "max", "flipsign")))($(sub()), $(sub()))"
        3 => "$(pick(r, ("-", "~", "abs", "sign", "bswap", "bitreverse")))($(sub()))"
        1 => "($(pick(r, ("count_ones", "leading_zeros", "trailing_zeros")))($(other())) % $name)"
        8 => shift(g, T, depth)
        1 => "bitrotate($(sub()), $(sub(Int)))"
        2 => bounded(g, T, depth)
        2 => "$(pick(r, ("*", "div", "rem")))($(bounded(g, T, depth)), nonzero($(bounded(g, T, depth))))"
        4 => "$(division())($(sub()), nonzero($(chance(r, 50) ? sub() : literal(r, T))))"
        2 * may_throw(g) => throwing(g, "$(division())($(sub()), $(sub()))")
        1 * may_throw(g) => throwing(g, "Base.checked_$(pick(r, ("add", "sub", "mul")))($(sub()), $(sub()))")
        1 * (sizeof(T) < 16) => "((widemul($(sub()), $(sub())) >> $(8sizeof(T))) % $name)"
        2 * (sizeof(T) > 1) => "(($(sub(narrower())) % $name) * ($(sub(narrower())) % $name))"
        3 * (sizeof(T) > 1) => "($(shift(g, narrower(), depth)) % $name)"
        1 => "($(sub()) ^ ($(sub(UInt8)) & 0x07))"
        5 => "($(other()) % $name)"
        1 => "$name($(sub(Bool)))"
        2 * may_throw(g) => throwing(g, "$name($(sub(pick(r, SCALARS))))")
        3 => "chop($name, $(inexact(g, pick(r, FLOATS), depth)))"
        # Julia lets -Inf16 pass as an integer that Float16 cannot hold.
        2 * may_throw(g) => throwing(g, "$(pick(r, ROUNDINGS))($name, $(inexact(g, pick(r, FLOATS[2:3]), depth)))")
        1 * (2 <= sizeof(T) <= 8) => "reinterpret($name, $(sub(FLOATS[trailing_zeros(sizeof(T))])))"
    end
end

const ROUNDINGS = ("trunc", "round", "floor", "ceil")
const RELATIONS = ("<", "<=", "==", "!=", ">", ">=")

function condition(g::Generator, depth::Int)
    r = g.r
    sub(S) = expression(g, S, depth)
    number(S) = S <: AbstractFloat ? inexact(g, S, depth) : sub(S)
    T, I, F = pick(r, SCALARS), pick(r, COMMON_INTEGERS), pick(r, FLOATS)
    some = find_place(place -> isbitstype(place.type) || place.type isa Union, g)
    @choose r begin
        6 => "($(number(T)) $(pick(r, RELATIONS)) $(number(T)))"
        2 => "($(number(T)) $(pick(r, RELATIONS)) $(number(pick(r, SCALARS))))"
        1 => "$(pick(r, ("isless", "isequal")))($(sub(T)), $(sub(T)))"
        2 => "($(sub(Bool)) $(pick(r, ("&", "|", "⊻", "&&", "||"))) $(sub(Bool)))"
        1 => "(!$(sub(Bool)))"
        2 => "isodd($(sub(I)))"
        1 => "$(pick(r, ("isnan", "isinf", "isfinite", "issubnormal", "isinteger")))($(number(F)))"
        1 => "signbit($(sub(F)))"
        1 => "Base.$(pick(r, ("add", "sub", "mul")))_with_overflow($(sub(I)), $(sub(I)))[2]"
        2 * (some !== nothing) => "($(mention(g, some)) === $(sub(some.type)))"
    end
end

"A float that, if it is a NaN, may be any."
function inexact(g::Generator, T, depth::Int)
    r = g.r
    sub(S=T) = depth > 0 && chance(r, 60) ? inexact(g, S, depth - 1) : expression(g, S, depth - 1)
    @choose r begin
        2 => expression(g, T, depth)
        8 => "($(sub()) $(pick(r, ("+", "-", "*", "/"))) $(sub()))"
        1 => "($(sub()) * $(sub()) + $(sub()))"
        2 => "$(pick(r, ("min", "max", "min", "max", "rem", "mod")))($(sub()), $(sub()))"
        3 => "$(pick(r, (ROUNDINGS..., "-", "abs", "inv", "nextfloat")))($(sub()))"
        1 => "sqrt(abs($(sub())))"
        1 * may_throw(g) => throwing(g, "sqrt($(sub()))")
        # That of Float16 rounds twice, unless the processor has the instruction.
        1 * (T !== Float16) => "fma($(sub()), $(sub()), $(sub()))"
        3 => "$(spell(T))($(sub(pick(r, FLOATS))))"
        4 => "$(spell(T))($(expression(g, pick(r, INTEGERS), depth - 1)))"
    end
end

function float(g::Generator, T, depth::Int)
    # Julia changes the sign of a Float16 in Float32, which makes a signaling NaN quiet.
    sub() = T === Float16 ? "tame($(expression(g, T, depth)))" : expression(g, T, depth)
    @choose g.r begin
        12 => "tame($(inexact(g, T, depth + 1)))"
        1 => "$(pick(g.r, ("-", "abs")))($(sub()))"
        1 => "$(pick(g.r, ("copysign", "flipsign")))($(sub()), $(sub()))"
        1 => "reinterpret($(spell(T)), $(expression(g, unsigned_of(T), depth)))"
    end
end

function aggregate(g::Generator, T, depth::Int)
    r = g.r
    sub(S=T) = expression(g, S, depth)
    operate(instructions) = "lanewise(Val(:$(pick(r, instructions))), $(sub()), $(sub()))"
    has_floats = is_vector(T) && fieldtype(fieldtype(T, 1), 1) <: AbstractFloat
    @choose r begin
        4 => construct(F -> expression(g, F, fieldcount(T) > 4 ? 0 : depth), T)
        1 * isbitstype(T) => literal(r, T)
        1 * is_array(T) => "reverse($(sub()))"
        # Julia 1.10 makes a longer tuple by way of an array.
        1 * (is_array(T) && !is_vector(T) && fieldcount(T) <= 10) =>
            "Base.setindex($(sub()), $(sub(fieldtype(T, 1))), index($(sub(UInt8)), $(fieldcount(T))))"
        4 * has_floats => "tame($(operate(("fadd", "fsub", "fmul", "fdiv"))))"
        6 * (is_vector(T) && !has_floats) =>
            operate(("add", "sub", "mul", "and", "or", "xor", "slt", "ult", "sgt", "ugt"))
    end
end

"A value of the union `T`, which may be of each of its types."
function alternatives(g::Generator, T::Union, depth::Int)
    arms = Any[chance(g.r, 35) ? literal(g.r, S) : expression(g, S, depth) for S in members(T)]
    tests = Any["$(expression(g, Bool, 1)) ? $arm : " for arm in arms[2:end]]
    return "($(joined(tests))$(arms[1]))"
end

"A `T` that is computed from a union: by dispatch, or by a test of its type."
function unpack(g::Generator, T, depth::Int, place=find_place(place -> place.type isa Union, g))
    place === nothing && return expression(g, T, depth)
    value = mention(g, place)
    if T <: Integer && is_scalar(T) && place.type <: Union{Real,Nothing} && chance(g.r, 50)
        return "(digest($value) % $(spell(T)))"
    end
    name, outer, arms = fresh(g, "u"), g.places, ""
    for S in members(place.type)
        g.places = Place[]
        declare!(g, name, S; assignable=false)
        arms *= "$name isa $(spell(S)) ? $(expression(g, T, min(depth, 1))) : "
    end
    g.places = outer
    return "($name = $value; $arms$(leaf(g, T)))"
end
