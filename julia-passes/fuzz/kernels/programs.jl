# Random statements, callees and kernels.

"""
`source` defines `kernel(memory, parameters...)`, for one thread. It reads and writes `size` bytes of
`memory` in the `regions`, and sets the first byte to `true` as the last thing that it does.
"""
struct Program
    source::String
    memory::Type
    parameters::Vector{Any}
    regions::Vector{Region}
    size::Int
end

const ALIGNMENT = 256

indent(lines) = String["    " * line for line in lines]
region_end(region::Region) = region.offset + region.count * sizeof(region.type)

function reserve!(g::Generator, T, count::Int, is_input::Bool)
    # The gap shows a store that is too wide.
    alignment = Base.datatype_alignment(T)
    offset = cld(region_end(g.regions[end]) + 1, alignment) * alignment
    return push!(g.regions, Region(offset, T, count, is_input))[end]
end

function element(g::Generator, region::Region)
    region.count == 1 && return string(region.offset)
    size = sizeof(region.type)
    return "$(region.offset - size) + $size * index($(leaf(g, pick(g.r, COMMON_INTEGERS))), $(region.count))"
end

function reading(g::Generator, region::Region, offset::String=element(g, region))
    chance(g.r, 10) && return "unsafe_load(pointer_at($(spell(region.type)), memory, $offset))"
    return "load($(spell(region.type)), memory, $offset)"
end

"Stores `place`, or something that depends on it."
function observe(g::Generator, place::Place)
    T = place.type
    T isa Union && return String["store!(memory, $(reserve!(g, UInt64, 1, false).offset), $(unpack(g, UInt64, 1, place)))"]
    if !isbitstype(T)
        fields = (Place(Any[place.path; ".$name"], fieldtype(T, name), false) for name in fieldnames(T))
        return String[line for field in fields for line in observe(g, field)]
    end
    return String["store!(memory, $(reserve!(g, T, 1, false).offset), $(mention(g, place)))"]
end

function define(g::Generator, T, value::String; observed::Bool)
    name = fresh(g, "v")
    place = declare!(g, name, T)
    return String["$name = $value"; observed && g.nesting == 0 ? observe(g, place) : String[]]
end

function assign(g::Generator)
    place = find_place(place -> place.assignable, g)
    return place === nothing ? String[] : String["$(mention(g, place)) = $(expression(g, place.type, 2))"]
end

"A constant tuple, and a read of it."
function table(g::Generator)
    name, T = fresh(g, "TABLE"), plain_type(g.r, 1)
    count = between(g.r, 2, is_scalar(T) ? 20 : 4)
    push!(g.definitions, "const $name = $(literal(g.r, NTuple{count,T}))")
    place = Place(Any[name, count], T, false)
    append!(g.places, parts(g.r, place))
    return define(g, T, mention(g, place); observed=true)
end

"Moves the elements of a new array, which may be the same ones."
function shuffle(g::Generator)
    T = chance(g.r, 40) ? large_type(g.r) : plain_type(g.r)
    chance(g.r, 10) && return move_bytes(g, sizeof(T))
    region, i, j = reserve!(g, T, 3, true), fresh(g, "i"), fresh(g, "j")
    @choose g.r begin
        4 => ["$i = $(element(g, region)); $j = $(element(g, region))",
              "let x = $(reading(g, region, i)), y = $(reading(g, region, j)); store!(memory, $i, y); store!(memory, $j, x) end"]
        2 => ["store!(memory, $(element(g, region)), $(reading(g, region)))"]
        # The old value has to outlive the store.
        2 => (old = reading(g, region); new = expression(g, T, 1);
              ["$i = $old", "store!(memory, $(element(g, region)), $new)", define(g, T, i; observed=true)...])
    end
end

"A copy whose source and destination overlap."
function move_bytes(g::Generator, count::Int)
    start = reserve!(g, UInt8, 2count, true).offset
    ends = Any["pointer_at(UInt8, memory, $(start + between(g.r, 0, count)))" for _ in 1:2]
    return ["unsafe_copyto!($(joined(ends, ", ")), $count)"]
end

function block(g::Generator, depth::Int, counter::String="")
    outer = g.places
    g.places = copy(outer)
    isempty(counter) || declare!(g, counter, Int; assignable=false)
    lines = String[line for _ in 1:between(g.r, 0, 2) for line in statement(g, depth)]
    if !isempty(counter) && chance(g.r, 30)
        push!(lines, "$(expression(g, Bool, 1)) && $(pick(g.r, ("break", "continue")))")
    end
    append!(lines, assign(g))
    g.places = outer
    return indent(lines)
end

function loop(g::Generator, depth::Int)
    counter = fresh(g, "k")
    count = chance(g.r, 30) ? string(between(g.r, 2, 5)) : "index($(leaf(g, UInt8)), 6) - 1"
    header = @choose g.r begin
        3 => ["for $counter in 1:$count"]
        1 => ["for $counter in $count:-2:0"]
        1 => ["$counter = $count", "while ($counter -= 1) >= 0"]
    end
    return String[header; block(g, depth - 1, counter); "end"]
end

function statement(g::Generator, depth::Int)
    r, in_kernel = g.r, g.nesting == 0
    @choose r begin
        10 => (T = any_type(r); define(g, T, expression(g, T, between(r, 1, 3)); observed=true))
        # A deep expression tends to lose what one of its operations gets wrong.
        6 * in_kernel => (T = pick(r, COMMON_INTEGERS); define(g, T, integer(g, T, 0); observed=true))
        2 * in_kernel => (T = pick(r, FLOATS); define(g, T, float(g, T, 0); observed=true))
        3 => assign(g)
        1 => table(g)
        2 * (depth > 0) => String["if $(expression(g, Bool, 2))"; block(g, depth - 1); "else"; block(g, depth - 1); "end"]
        2 * (depth > 0) => loop(g, depth)
        2 * in_kernel => (T = plain_type(r); define(g, T, reading(g, reserve!(g, T, between(r, 1, 2), true)); observed=false))
        2 * in_kernel => shuffle(g)
    end
end

"Writes a function that returns a `T`. It takes types that its first caller has at hand."
function new_callee(g::Generator, T)
    at_hand() = isempty(g.places) ? Int : pick(g.r, g.places).type
    callee = Callee(fresh(g, "f"), Any[chance(g.r, 25) ? T : at_hand() for _ in 1:between(g.r, 1, 3)], T)
    outer, g.places = g.places, Place[]
    g.nesting += 1
    names = Any[declare!(g, fresh(g, "a"), S).path[1] for S in callee.parameters]
    body = String[line for _ in 1:below(g.r, 3 - g.nesting) for line in statement(g, 1)]
    push!(body, "return $(T isa Union ? alternatives(g, T, 1) : expression(g, T, 1))")
    g.nesting -= 1
    g.places = outer
    push!(g.definitions, join(["@noinline function $(callee.name)($(joined(names, ", ")))"; indent(body); "end"], '\n'))
    return push!(g.callees, callee)[end]
end

function call(g::Generator, T, depth::Int)
    known = Any[callee for callee in g.callees if callee.result === T]
    isempty(known) && length(g.callees) >= 4 && return leaf(g, T)
    callee = isempty(known) ? new_callee(g, T) : pick(g.r, known)
    return "$(callee.name)($(joined(Any[expression(g, S, min(depth, 1)) for S in callee.parameters], ", ")))"
end

function generate(r::Stream)
    g = Generator(; r, throws=pick(r, (0, 0, 1, 2)), regions=[Region(0, Bool, 1, false)])
    parameters = Any[pick(r, COMMON_INTEGERS); Any[plain_type(r) for _ in 1:between(r, 1, 4)]]
    names = Any[declare!(g, fresh(g, "p"), T).path[1] for T in parameters]
    body = String[line for _ in 1:between(r, 6, 14) for line in statement(g, 2)]
    # What has been assigned since, or changed by a callee.
    for place in g.places
        length(place.path) == 1 && chance(r, 40) && append!(body, observe(g, place))
    end
    signature = joined(Any["$name::$(spell(T))" for (name, T) in zip(names, parameters)], ", ")
    kernel = ["function kernel(memory, $signature)"; indent([body; "store!(memory, 0, true)"; "return"]); "end"]
    memory = pick(r, (Ptr{UInt8}, Core.LLVMPtr{UInt8,1}))
    return Program(join([g.definitions; kernel], '\n'), memory, parameters, g.regions, region_end(g.regions[end]) + 16)
end
