# Kernels beyond the corpus, for examples/capture.jl. Their cases are in launch/more_cases.py.

# Runs `body` with `i` set to the thread's position, if that is an index of `out`.
macro each(out, body)
    esc(quote
        i = global_x()
        i <= length($out) && $body
        return
    end)
end

## Base's mathematics

sine!(out, x) = @each out out[i] = sin(x[i])
logarithm!(out, x) = @each out out[i] = log(x[i]) + log2(Float32(x[i]))
power!(out, x, y) = @each out out[i] = x[i]^y + x[i]^(i & 7)
rounding!(out, x) = @each out out[i] = round(Int, x[i]) + 1000 * floor(Int, hypot(x[i], 3.0))
remainder!(out, x, y) = @each out out[i] = rem(x[i], y) + 8 * mod(x[i], y)
halffma!(out, x, a) = @each out out[i] = fma(x[i], a, a)
fastpower!(out, x) = @each out out[i] = @fastmath x[i]^((i & 7) - 3) + x[i]^5

function checked!(out, x)
    @each out out[i] = Base.checked_add(Base.checked_mul(x[i], x[i]), gcd(x[i], 360))
end

complexes!(out, x, w) = @each out out[i] = imag(complex(x[i], 1.0)^2 * conj(w) / w)

function rationals!(out, x)
    @each out begin
        r = x[i] // 12 + 1 // i
        out[i] = numerator(r) - denominator(r)
    end
end

## 128-bit integers

function widefloat!(out, x)
    @each out begin
        wide = unsafe_trunc(Int128, x[i] * 0x1p90) + i
        out[i] = Float64(wide >> 3) + Float32((wide % UInt128) >> 64)
    end
end

struct Keyed  # key is at offset 8 on Julia 1.10 and at 16 on 1.12
    tag::UInt8
    key::UInt128
    salt::UInt32
end
fold(k::Keyed) = (k.key >> 64) % Int + k.key % Int + k.tag + k.salt
@noinline rekey(k::Keyed, i) = Keyed(k.tag + 0x01, k.key * (i % UInt128), k.salt + i % UInt32)
widestruct!(out, small, keys) = @each out out[i] = fold(rekey(keys[i%3+1], i)) + small

const KEYS = ntuple(k -> Keyed(k, UInt128(k) << 100 + 7k, 1000k), 4)
widetable!(out) = @each out out[i] = fold(KEYS[(i&3)+1])

mutable struct Account
    open::Bool
    entry::Tuple{Int32,Int128}
end
@noinline deposit!(a, v) = (a.entry = (a.entry[1] + Int32(1), a.entry[2] + Int128(v) << 70); nothing)
function wideobject!(out)
    @each out begin
        a = Account(true, (2, 5))
        deposit!(a, i)
        deposit!(a, 3)
        out[i] = (a.entry[2] >> 68) % Int + a.entry[2] % Int + a.entry[1] + a.open
    end
end

function widememory!(out, keys::Ptr{Keyed})
    @each out begin
        k = unsafe_load(keys, i)
        unsafe_store!(keys, Keyed(k.tag, ~k.key, k.salt + 0x01), i)
        out[i] = fold(k)
    end
end

## Structs, unions and objects

struct Point; x::Float32; y::Float32; end
struct Segment; id::Int16; ends::NTuple{2,Point}; weight::Float64; end
@noinline flipped(s::Segment) = Segment(-s.id, reverse(s.ends), 2s.weight)
@noinline moved(s::Segment, d) = flipped(Segment(s.id, map(p -> Point(p.x + d, p.y), s.ends), s.weight))
function nested!(out, s)
    @each out begin
        for _ in 1:i%3
            s = moved(s, Float32(i))
        end
        out[i] = s.id + s.ends[1].x + 2s.ends[2].y + s.weight
    end
end

# Julia 1.12 says that the result is aligned to 8, and gives it a slot that is aligned to 4.
struct Hit; distance::Float32; id::Int32; weight::Float32; end
@noinline farther(h::Hit, d) = Hit(h.distance + d, h.id + Int32(1), 2h.weight)
function hits!(out, start)
    @each out begin
        near = farther(start, Float32(i))
        far = farther(near, 0.5f0)
        out[i] = near.distance * far.id + farther(far, 1f0).distance * far.weight
    end
end

# Julia 1.10 loads a field with the alignment of the place that it copies the field to.
@noinline regroup(t::NTuple{4,Int32}, scale) = (t[2], t[3], scale)
function regrouped!(out, t)
    @each out begin
        a, b, scale = regroup(isodd(i) ? t : map(+, t, (t[4], i % Int32, t[1], t[1])), i)
        out[i] = (a + 100b) * scale
    end
end

struct Reading; value::Union{Nothing,Int32,Float64}; scale::Int8; end
@noinline reading(i) = Reading(i % 3 == 0 ? nothing : i % 3 == 1 ? i % Int32 : i / 4, 3)
@noinline measure(r::Reading) = (v = r.value; v === nothing ? -1.0 : Float64(v * r.scale))
optional!(out) = @each out out[i] = measure(reading(i))

function unstable!(out, x)
    @each out begin
        total = 0
        for k in 1:i%4
            total += k == 2 ? x[i] : k
        end
        out[i] = total isa Int ? -total : total
    end
end

mutable struct Tree
    key::Int
    left::Union{Nothing,Tree}
    right::Union{Nothing,Tree}
end
@noinline function planted(t::Union{Nothing,Tree}, key)
    t === nothing && return Tree(key, nothing, nothing)
    key < t.key ? (t.left = planted(t.left, key)) : (t.right = planted(t.right, key))
    return t
end
@noinline weighed(t::Union{Nothing,Tree}, depth) =
    t === nothing ? 0 : depth * t.key + weighed(t.left, depth + 1) + weighed(t.right, depth + 1)
function tree!(out)
    @each out begin
        root = Tree(8, nothing, nothing)
        for k in 1:6
            planted(root, i * k & 15)
        end
        out[i] = weighed(root, 1)
    end
end

# The same, but it finds `nothing` by identity, and so never asks for its type.
@noinline function plant!(t::Tree, key)
    child = key < t.key ? t.left : t.right
    child === nothing || return plant!(child, key)
    leaf = Tree(key, nothing, nothing)
    key < t.key ? (t.left = leaf) : (t.right = leaf)
    return
end
@noinline function weight(t::Tree, depth)
    left, right = t.left, t.right
    depth * t.key + (left === nothing ? 0 : weight(left, depth + 1)) + (right === nothing ? 0 : weight(right, depth + 1))
end
function guardedtree!(out)
    @each out begin
        root = Tree(8, nothing, nothing)
        for k in 1:6
            plant!(root, i * k & 15)
        end
        out[i] = weight(root, 1)
    end
end

mutable struct Counter; n::Int; end
struct Both; first::Counter; step::Int; second::Counter; end
@noinline both(a, b, step) = Both(a, step, b)
@noinline advance!(p::Both) = (p.first.n += p.step; p.second.n *= 2; nothing)
function references!(out)
    @each out begin
        a = Counter(i)
        p = both(a, isodd(i) ? a : Counter(1), 5)
        advance!(p)
        advance!(p)
        out[i] = a.n + 10_000p.second.n + (p.first === p.second)
    end
end

mutable struct Slot; value::Any; end
@noinline function fill_slot!(s, i)
    k = i % 7
    s.value = k == 0 ? i / 2 : k == 1 ? i % Int8 : k == 2 ? i % UInt8 : k == 3 ? i % UInt16 :
              k == 4 ? 'x' : k == 5 ? Point(i, 1) : nothing
    return
end
function boxes!(out)
    @each out begin
        s = Slot(missing)
        fill_slot!(s, i)
        v = s.value
        out[i] = v === nothing ? -0.5 : v isa Float64 ? v : v isa Int8 ? Float64(v) : v isa UInt8 ? v + 0.25 :
                 v isa UInt16 ? -Float64(v) : v isa Char ? Float64(codepoint(v)) :
                 v isa Point ? Float64(v.x + v.y) : NaN
    end
end

@noinline fill_bool!(s, i) = (s.value = i % 3 == 0 ? i : isodd(i); nothing)
function boxedbool!(out)
    @each out begin
        s = Slot(nothing)
        fill_bool!(s, i)
        v = s.value
        out[i] = v isa Bool ? Int(v) : -1
    end
end

@noinline fill_float!(s, i) = (s.value = isodd(i) ? Float32(i) / 2 : i; nothing)
function boxedfloat!(out)
    @each out begin
        s = Slot(nothing)
        fill_float!(s, i)
        v = s.value
        out[i] = v isa Float32 ? v : -1f0
    end
end

@noinline name_or_counter(i) = isodd(i) ? :odd : Counter(i)
function symbolic!(out)
    @each out begin
        v = name_or_counter(i)
        out[i] = v isa Symbol ? -1 : v.n
    end
end

function guardedsymbol!(out)
    @each out begin
        v = name_or_counter(i)
        out[i] = v === :odd ? -1 : (v::Counter).n
    end
end

@noinline fill_either!(s, v) = (s.value = v < 0 ? Point(v, v) : v; nothing)
function typeassertion!(out, x)
    @each out begin
        s = Slot(nothing)
        fill_either!(s, x[i])
        out[i] = s.value::Int + 1
    end
end

## Iteration

function iterators!(out, x)
    @each out begin
        squares = sum(k^2 for k in 1:i%10 if isodd(k); init=0)
        for (n, (a, b)) in enumerate(zip(i:-3:1, (2, 3, 5)))
            squares += n * a * b
        end
        out[i] = squares + count(>(x[i]), (100, 500, 900)) + maximum(ntuple(k -> x[i] % (k + 4), Val(3)))
    end
end

function views!(out, a)
    @each out begin
        row, column = Tuple(CartesianIndices(a)[i])
        window = view(a, max(row - 1, 1):row, column:size(a, 2))
        total = 0f0
        for index in CartesianIndices(window)
            total += window[index]
        end
        out[i] = total
    end
end

## Exceptions

function assertion!(out, x)
    @each out begin
        v = x[i]
        @assert v != 0 "zero at $i"
        v < 0 && error("element $i is $v, which is $(v / 2) twice")
        out[i] = v + 1
    end
end

struct TooLarge <: Exception; value::Int; end
@noinline descend(n, v) = n == 0 ? (v > 2000 ? throw(TooLarge(v)) : v) : 2descend(n - 1, v + 1) - v
deepthrow!(out, x) = @each out out[i] = descend(i & 3, x[i])

tupleindex!(out, x, t) = @each out out[i] = t[x[i]]

# Neither needs the stack.
chosentuple!(out, x, t, u) = @each out @inbounds out[i] = (isodd(i) ? t : u.second)[mod1(x[i], 48)]
inbox!(out, at, box) = @each out out[i] = at + CartesianIndex(i & 3, 0, 0, i & 4) in box

halfoverflow!(out) = @each out out[i] = Float32(Float16((i & 7) << 15))

hopeless!(out) = throw(ArgumentError("not implemented"))

## Synchronization

@noinline function exchange(buffer, t, v)
    buffer[t] = v
    barrier()
    v = buffer[257-t]
    barrier()
    return v
end
function mirror!(out)
    buffer, t, i = shared(Int64, Val(:mirrored), Val((256,))), thread_x(), global_x()
    v = exchange(buffer, t, i)
    v += 10_000exchange(buffer, t, isodd(t) ? v : 0)
    i <= length(out) && (out[i] = v)
    return
end

function fences!(out, total::Ptr{Int64}, flags::Ptr{UInt8})
    @each out begin
        Core.Intrinsics.atomic_pointerset(flags + (i - 1), i % UInt8, :sequentially_consistent)
        Threads.atomic_fence()
        sum, done = 0, false
        while !done
            sum, done = Core.Intrinsics.atomic_pointerreplace(total, sum, sum + i, :sequentially_consistent, :acquire)
        end
        old = Core.Intrinsics.atomic_pointerswap(flags + (i - 1), 0x07, :acquire_release)
        out[i] = 256old + Core.Intrinsics.atomic_pointerref(flags + (i - 1), :sequentially_consistent)
    end
end

mutable struct Tally
    @atomic hits::Int
    @atomic level::Int16
    @atomic owner::Counter
end
@noinline function record!(t, i)
    @atomic t.hits += i
    @atomic :release t.level = Int16(15)
    @atomicreplace t.hits 2 => 100
    return @atomicswap t.owner = Counter(i)
end
function atomicfields!(out)
    @each out begin
        t = Tally(1, 0, Counter(7))
        old = record!(t, i)
        out[i] = (@atomic t.hits) + (@atomic :acquire t.level) + old.n * (@atomic t.owner).n
    end
end

## GPUCompiler's hooks

# Defines the hooks. They count their calls in log[1:3], and allocate from the rest of `log`.
@inline install_hooks(log::Vec{Int64}) = Base.llvmcall(("""
    @log = internal addrspace(1) global i64 addrspace(1)* null
    define internal i64 addrspace(1)* @log_at(i64 %k) {
      %log = load i64 addrspace(1)*, i64 addrspace(1)* addrspace(1)* @log
      %p = getelementptr i64, i64 addrspace(1)* %log, i64 %k
      ret i64 addrspace(1)* %p
    }
    define internal i64 @count(i64 %k, i64 %n) {
      %p = call i64 addrspace(1)* @log_at(i64 %k)
      %old = atomicrmw add i64 addrspace(1)* %p, i64 %n monotonic
      ret i64 %old
    }
    define i8* @gpu_malloc(i64 %size) {
      %calls = call i64 @count(i64 0, i64 1)
      %words = mul i64 %calls, 8
      %k = add i64 %words, 4
      %p = call i64 addrspace(1)* @log_at(i64 %k)
      %generic = addrspacecast i64 addrspace(1)* %p to i8*
      %fits = icmp ule i64 %size, 64
      %result = select i1 %fits, i8* %generic, i8* null
      ret i8* %result
    }
    define void @gpu_report_exception(i8* %message) {
      %first = load i8, i8* %message
      %is_text = icmp sge i8 %first, 65
      %n = zext i1 %is_text to i64
      call i64 @count(i64 1, i64 %n)
      ret void
    }
    define void @gpu_signal_exception() {
      call i64 @count(i64 2, i64 1)
      ret void
    }
    define void @entry(i8 addrspace(1)* %bytes) alwaysinline {
      %log = bitcast i8 addrspace(1)* %bytes to i64 addrspace(1)*
      store i64 addrspace(1)* %log, i64 addrspace(1)* addrspace(1)* @log
      ret void
    }""", "entry"), Cvoid, Tuple{LLVMPtr{Int64,1}}, log.ptr)

@noinline positive(v) = v > 0 ? Counter(v) : throw(DomainError(v))
function hooks!(out, x, log)
    install_hooks(log)
    @each out out[i] = positive(x[i]).n
end

## Indices beyond 32 bits

farindex!(out, x, row, column) = @each out out[i] = x[row + i, column + global_y()]

const F, D, L = Vec{Float32}, Vec{Float64}, Vec{Int64}
const KERNELS = [
    sine! => (D, D),
    logarithm! => (D, D),
    power! => (D, D, Float64),
    rounding! => (L, D),
    remainder! => (D, D, Float64),
    halffma! => (Vec{Float16}, Vec{Float16}, Float16),
    fastpower! => (D, D),
    checked! => (L, L),
    complexes! => (D, D, ComplexF64),
    rationals! => (L, L),
    widefloat! => (D, D),
    widestruct! => (L, Int8, NTuple{3,Keyed}),
    widetable! => (L,),
    wideobject! => (L,),
    widememory! => (L, Ptr{Keyed}),
    nested! => (D, Segment),
    hits! => (F, Hit),
    regrouped! => (L, NTuple{4,Int32}),
    optional! => (D,),
    unstable! => (D, D),
    tree! => (L,),
    guardedtree! => (L,),
    references! => (L,),
    boxes! => (D,),
    boxedbool! => (L,),
    boxedfloat! => (F,),
    symbolic! => (L,),
    guardedsymbol! => (L,),
    typeassertion! => (L, L),
    iterators! => (L, L),
    views! => (F, Mat{Float32}),
    assertion! => (L, L),
    deepthrow! => (L, L),
    chosentuple! => (L, L, NTuple{48,Int}, @NamedTuple{first::Int, second::NTuple{48,Int}}),
    inbox! => (L, CartesianIndex{4}, CartesianIndices{4,NTuple{4,Base.OneTo{Int}}}),
    halfoverflow! => (F,),
    tupleindex! => (L, L, NTuple{3,Int16}),
    hopeless! => (L,),
    mirror! => (L,),
    fences! => (L, Ptr{Int64}, Ptr{UInt8}),
    atomicfields! => (L,),
    hooks! => (L, L, L),
    farindex! => (L, Mat{Int64}, Int64, Int64),
]
