# The rows of the manual's table of what Julia runs on a device. Each function takes and gives an `Int`.

struct Row
    name::String
    # Functions that must agree with the host on `INPUTS`, or throw and print a text, or be refused with one.
    runs::Vector{Function}
    prints::Vector{Pair{Function,String}}
    refuses::Vector{Pair{Function,String}}
end

const INPUTS = collect(1:40)
const ROWS = Row[]

row(name; runs=[], prints=[], refuses=[]) = push!(ROWS, Row(name, runs, prints, refuses))

## Mutable objects

mutable struct Buffer{N}
    data::NTuple{N,Int}
    Buffer{N}() where {N} = new{N}()
end
Base.getindex(b::Buffer, i) = GC.@preserve b unsafe_load(Ptr{Int}(pointer_from_objref(b)), i)
Base.setindex!(b::Buffer, x, i) = GC.@preserve b unsafe_store!(Ptr{Int}(pointer_from_objref(b)), x, i)

mutable struct Generator
    state::UInt
end

mutable struct Owner
    part::Base.RefValue{Int}
    count::Int
end

struct Handle
    part::Base.RefValue{Int}
    step::Int
end

@noinline increase!(r, by=1) = (r[] += by; nothing)
@noinline fill_with!(b::Buffer{N}, x) where {N} = foreach(j -> b[j] = j * x, 1:N)
@noinline draw!(g) = Int((g.state = 6364136223846793005g.state + 1) >> 60)
@noinline advance!(o::Owner) = (o.part[] += (o.count += 1); nothing)
@noinline advance!(h::Handle) = (h.part[] += h.step; nothing)

passed(i) = (r = Ref(i); increase!(r); r[])
drawn(i) = (g = Generator(i); sum(_ -> draw!(g), 1:i))
chosen(i) = (a = Ref(1); b = Ref(2); increase!(isodd(i) ? a : b, i); 100a[] + b[])
owned(i) = (o = Owner(Ref(i), 3); advance!(o); advance!(o); o.part[])

function refilled(i)
    total = 0
    for turn in 1:10i
        b = Buffer{16}()
        fill_with!(b, turn)
        total += b[turn%16+1]
    end
    return total
end

function swapped(i)
    a, b = Ref(0), Ref(1)
    for _ in 1:i
        increase!(a, b[])
        a, b = b, a
    end
    return a[]
end

function handed_on(i)
    previous, current = Ref(0), Ref(1)
    for _ in 1:i
        next = Ref(0)
        increase!(next, previous[])
        increase!(next, current[])
        previous, current = current, next
    end
    return current[] + previous[]
end

function owned_anew(i)
    total = 0
    for turn in 1:i
        o, h = Owner(Ref(turn), i), Handle(Ref(i), turn)
        advance!(o)
        advance!(h)
        total += o.part[] * h.part[]
    end
    return total
end

const ON_THE_STACK = [passed, drawn, chosen, owned, refilled, swapped, handed_on, owned_anew]
row("a mutable object that is passed to a call, swapped, or held by another"; runs=ON_THE_STACK)

mutable struct Link{End}
    value::Int
    next::Union{End,Link{End}}
end

@noinline prepend(value, next::Union{End,Link{End}}, ::End) where {End} = Link{End}(value, next)

function listed(i, stop=nothing)
    list, total = stop, 0
    for value in 1:i
        list = Link{typeof(stop)}(value, list)
    end
    while list isa Link
        total = 3total + list.value
        list = list.next
    end
    return total
end

# The holder sees the object of the turn before.
function remembered(i)
    o, total = Owner(Ref(7), 0), 0
    for turn in 1:i
        r = Ref(turn)
        increase!(r)
        advance!(o)
        total += o.part[] * r[]
        o.part = r
    end
    return total
end

returned(i) = prepend(i, prepend(2i, nothing, nothing), nothing).next.value

row("an object that is returned, or part of a list"; runs=[listed, remembered, returned])

## Constants

struct Absent end

@noinline magnitude(i) = i > 30 ? NaN : i > 10 ? 0f0 : Int32(i)
@noinline maybe(i, none) = Link{typeof(none)}(i, isodd(i) ? none : Link{typeof(none)}(-i, none))
@noinline weigh(::Nothing) = 1
@noinline weigh(link::Link) = link.value
@noinline label(i) = isodd(i) ? "odd" : "quite even"
const COLORS = (:red, :green, :blue)
const SETTINGS = ((:low, 3), (:high, 9))

boxed(i) = (x = magnitude(i); x isa Float64 ? -1 : x isa Float32 ? unsafe_trunc(Int, x) + 50 : Int(x))
colored(i) = Int(COLORS[i%3+1] === :green) + 2 * (@inbounds (:a, :b)[i%2+1] === :b)
configured(i) = ((name, value) = SETTINGS[i%2+1]; name === :high ? value : -value)
spelt(i) = 1000ncodeunits(label(i)) + codeunit(label(i), i % 3 + 1)
row("a constant in a `Union`, a tuple of symbols, a string"; runs=[boxed, colored, configured, spelt])

with_nothing(i) = (next = maybe(i, nothing).next; (next isa Link ? next.value : 0) + isnothing(next) + weigh(next))
with_missing(i) = Int(ismissing(maybe(i, missing).next))
with_singleton(i) = listed(i, Absent()) + (maybe(i, Absent()).next isa Absent)
row("`isa` and dispatch on a field that may be `nothing`, `missing` or a singleton";
    runs=[with_nothing, with_missing, with_singleton])

row("`ndigits`, `factorial`"; runs=[i -> ndigits(i^7), i -> factorial(i ÷ 2)])

## Small type instability

indexed(i) = unsafe_trunc(Int, (i, 1.5f0i, UInt8(3))[i%3+1] * 2.0)
flagged(i) = (x = (isodd(i), nothing, Int16(i))[i%3+1]; x === nothing ? -1 : x === true ? 100 : Int(x))

function iterated(i)
    total = 0.0
    for x in (1, 2.5, i % Int32)
        total += x
    end
    return unsafe_trunc(Int, 2total)
end

row("a tuple of up to three types, indexed or iterated"; runs=[indexed, flagged, iterated])

struct Tagged
    tag::UInt8
    value::Union{Nothing,UInt128,Float32}
end
@noinline through(x) = x

function wide(i)
    x = through(Tagged(3, i % 3 == 0 ? UInt128(i) << 70 : i % 3 == 1 ? nothing : Float32(i))).value
    return x === nothing ? -1 : x isa Float32 ? unsafe_trunc(Int, x) : (x >> 68) % Int
end

row("a `Union` field with a 128-bit member"; runs=[wide])
row("`reinterpret` of a tuple with padding";
    runs=[i -> Int(reinterpret(Tuple{UInt8,UInt32}, (UInt32(1000i), i % UInt8))[2])])

## Errors

@noinline complain(text) = throw(ArgumentError(text))

struct Grid <: AbstractMatrix{Int}
    rows::Int
end
Base.size(g::Grid) = (g.rows, 2)
Base.@propagate_inbounds Base.getindex(g::Grid, i::Int, j::Int) = (@boundscheck checkbounds(g, i, j); i * j)

# Only the last input fails.
row("`error(\"text\")`, `@assert c \"text\"`, `throw(ArgumentError(\"text\"))`"; prints=[
    (i -> i == 40 ? error("100% wrong") : i) => "ErrorException: 100% wrong",
    (i -> (@assert i < 40 "too far"; i)) => "AssertionError: too far",
    (i -> i == 40 ? throw(ArgumentError("not this")) : i) => "ArgumentError: not this",
    (i -> i == 40 ? complain("from afar") : i) => "ArgumentError: from afar"])
row("`error(\"bad \$x\")`"; prints=[
    (i -> i == 40 ? error("bad $(-i), $(i / 16), $(Float32(i) / 64) and $(7i % UInt8)") : i) =>
        "ErrorException: bad -40, 2.5, 0.625 and 24",
    (i -> i == 40 ? error("at ", i, "%") : i) => "ErrorException: at 40%",
    (i -> i == 40 ? complain("$i is over $(i - 1)") : i) => "ArgumentError: 40 is over 39"])
row("a `BoundsError` with the index and the size"; prints=[
    (i -> (i, 2i, 3i)[i÷10+(i<10)]) => "BoundsError: index [4] is outside of size (3)",
    (i -> Grid(39)[i, i%2+1]) => "BoundsError: index [40, 1] is outside of size (39, 2)"])

## Handlers

struct Overflowed <: Exception
    by::Int
end

@noinline limited(i) = i > 20 ? throw(Overflowed(i - 20)) : i
@noinline deeply(i) = 2limited(i) + 1

caught(i) = try deeply(i) + 100 ÷ (i % 4) catch; -1 end
told_apart(i) = try i == 3 ? error("no $i") : deeply(i) ÷ (i % 4) catch e; e isa Overflowed ? -1 : e isa DivideError ? -2 : -3 end
inspected(i) = try i > 30 ? throw(Overflowed(i)) : i catch e; e isa Overflowed ? -e.by : 0 end

function cleaned_up(i)
    steps, progress = Ref(0), 0
    try
        try
            progress = 1
            increase!(steps)
            progress = deeply(i)
            i == 7 && (increase!(steps, 1000); error("seven is $i"))
        finally
            increase!(steps, 10)
        end
    catch
        increase!(steps, 100)
    end
    return 10000steps[] + progress
end

function rethrown(i)
    try
        try
            deeply(i)
        catch
            try 1 ÷ (i % 2) catch end
            rethrow()
        end
    catch e
        e isa Overflowed ? -1 : -2
    end
end

function retried(i)
    total = 0
    for turn in 1:i
        total += try deeply(turn) catch; 1000 end
    end
    return total
end

unhandled(i) = (r = Ref(0); try i == 40 ? error("lost $i") : i finally increase!(r) end)

row("`try`, `catch`, `finally`"; runs=[caught, told_apart, inspected, cleaned_up, rethrown, retried],
    prints=[unhandled => "ErrorException: lost 40"])

## What cannot run

struct Place
    x::Int
end

scale = 2
const TABLE = [10, 20, 30]
@noinline look_up(holder, i) = @inbounds holder[1][i] + holder[2]

function captures(i)
    count = i
    bump = () -> count += 1
    i > 3 && bump()
    return count
end

row("a misspelt name"; refuses=[(i -> i > 0 ? lenght(i) + 1 : 0) => "`lenght` is not defined"])
row("a global that is not `const`, or is mutable"; refuses=[
    (i -> scale * i + scale) => "the global `scale` is not a constant",
    (i -> look_up((TABLE, i), i)) => "`TABLE`, of type Vector{Int64}"])
row("a missing method or field"; refuses=[
    (i -> i > 0 ? Place(i) + 1f0 : 0) => "no method matches +(::Place, ::Float32)",
    (i -> i > 0 ? Place(i).y : 0) => "the field `y` of Place"])
row("a captured variable that is assigned to"; refuses=[captures => "`count` is captured"])
row("`a[:, i]`, `zeros(n)`"; refuses=[
    (i -> sum(Grid(i)[:, 1])) => "use @view", (i -> length(through(zeros(i)))) => "an array is allocated, by `zeros`"])
literal(i) = through([i, 2i])[i%2+1]
VERSION >= v"1.12-" ? row("`[x, y]`"; runs=[literal]) : row("`[x, y]`"; refuses=[literal => "a tuple for a few values"])
row("`println`, `@show`"; refuses=[(i -> (println("at ", i); i)) => "@cuprintln", (i -> @show(i)) => "printing needs"])
row("the message of a caught exception"; refuses=[
    (i -> try i > 3 ? error("no $i") : i catch e; e isa ErrorException ? ncodeunits(e.msg) : 0 end) =>
        "a handler needs the fields"])

"What the manual says that CUDA.jl does with `r`, on this Julia."
function by_itself(r::Row)
    page = read(joinpath(@__DIR__, "../../../llvm/docs/Julia/Language.md"), String)
    cells = split(match(Regex("^\\| \\Q$(r.name)\\E \\|.*\\| (.*) \\|\$", "m"), page)[1], "; ")
    return chopprefix(VERSION < v"1.11-" ? last(cells) : first(cells), "on 1.10 ")
end

"Whether `message` has the one cause `text`, starts at a line of this file, and fits on a screen."
function explains(message::String, text::String)
    return occursin(text, message) && count('\n', rstrip(message)) < 25 && count("[1] ", message) == 1 &&
           occursin(r"\[1\] .*\n.*language.jl:\d+", message)
end

"What is printed during `f`, and what that throws."
function capture(f)
    mktemp() do path, file
        thrown = redirect_stdio(stdout=file, stderr=file) do
            try
                f()
            catch error
                error
            finally
                Libc.flush_cstdio()
            end
        end
        return read(path, String), thrown
    end
end
