# Functions whose results change if the collector frees an object that they still use. Freed memory
# mostly keeps its contents, so a finalizer poisons each object as it dies.
module Cases

mutable struct Cell
    value::Int
end

mutable struct Node
    next::Union{Node,Nothing}
    cell::Cell
end

mutable struct Holder
    item::Any
end

struct Both
    left::Cell
    right::Cell
end

struct Mixed
    left::Cell
    count::Int
    right::Cell
end

struct Boxed
    cell::Cell
    other::Any
end

mutable struct Inline
    mixed::Mixed
end

struct Failure <: Exception
    cell::Cell
end

mutable struct Oops <: Exception
    number::Int
end

mutable struct Blank
    value::Int
    Blank() = new()
end

# Julia 1.10 aligns an Int128 to 8 bytes, so no field of these is where a newer LLVM would have it.
struct Wide
    before::Int
    middle::Int128
    after::Int
end

struct WideWithCell
    cell::Cell
    middle::Int128
    after::Int
end

const POISON = -1_000_003
poison(cell::Cell) = (cell.value = POISON; nothing)
poison(numbers) = (fill!(numbers, POISON); nothing)

# The functions of this module are lowered along with the cases that call them. These are not.
module Native
import ..Cell, ..Wide, ..WideWithCell, ..poison

@noinline cell(value::Int) = finalizer(poison, Cell(value))

@noinline function numbers(count::Int)
    result = collect(1:count)
    finalizer(poison, hasfield(typeof(result), :ref) ? result.ref.mem : result)
    return result
end

@noinline slots(count::Int) = Vector{Any}(nothing, count)

@noinline wides(count::Int) = [Wide(i, Int128(2i) << 64 + 3i, 4i) for i in 1:count]
@noinline wide_with_cell(n::Int) = WideWithCell(cell(n), Int128(2n) << 64 + 3n, 4n)
@noinline digest(w::WideWithCell) = w.cell.value + 3(w.middle % Int) + 5((w.middle >> 64) % Int) + 7w.after

# The registers run out in the middle of `x`.
@noinline crowded(a, b, c, d, e, x::Int128, y) = a + b + c + d + e + 3(x % Int) + 5((x >> 64) % Int) + 7y

const CALLS = Ref(0)
@noinline pause() = (CALLS[] += 1; nothing)
end

using .Native: cell, crowded, digest, numbers, pause, slots, wide_with_cell, wides

@noinline read(c::Cell) = (pause(); c.value)
@noinline hide(@nospecialize(x)) = (pause(); Base.inferencebarrier(x))
@noinline both(n) = Both(cell(n), cell(n + 1))
@noinline mixed(n) = Mixed(cell(n), n, cell(2n))
@noinline weigh(m::Mixed) = read(m.left) + 10m.count + 100read(m.right)
@noinline either(n) = n % 3 == 0 ? n : n % 3 == 1 ? cell(n) : nothing
@noinline holder() = Holder(nothing)
@noinline inline(n) = Inline(mixed(n))
@noinline fail_if(condition, n) = condition ? throw(Failure(cell(n))) : nothing
@noinline peek(address::Ptr{Int}) = (pause(); unsafe_load(address))
@noinline both_wide(w::WideWithCell) = WideWithCell(cell(w.after), w.middle + 1, read(w.cell))
@noinline function assign_in_loop(h::Holder, n)
    c = cell(n)
    for _ in 1:n÷5
        pause()
        h.item = c
    end
end
combine(a::Cell, b::Cell, c::Cell) = a.value + 10b.value + 100c.value
combine(m::Mixed, n::Int) = m.left.value + n * m.right.value

"Each takes an Int and returns one."
const ALL = Function[]

"The results of the cases that Julia's own passes get wrong, for the argument 5."
const EXPECTED = Dict{Symbol,Int}()

macro case(definition)
    return esc(:(push!(ALL, $definition)))
end

@case function overlapping_lives(n)
    a, b = cell(n), cell(2n)
    c = cell(read(a))
    d = cell(read(b) + 1)
    e = cell(read(c) + 2)
    return read(d) + 10read(e) + 100b.value
end

@case function loop_rotation(n)
    a, b, c = cell(1), cell(2), cell(3)
    for _ in 1:n
        a, b, c = b, c, cell(read(a) + b.value)
    end
    return a.value + 100b.value + 10_000c.value
end

# The object of the last turn is not kept alive by that of this one.
@case function loop_previous_turn(n)
    previous, total = cell(0), 0
    for i in 1:n
        current = cell(i)
        pause()
        total = 7total + previous.value + current.value
        previous = current
    end
    return total
end

@case function loop_nest(n)
    best = cell(0)
    for i in 1:n÷2
        row = cell(i)
        for j in 1:3
            candidate = cell(row.value * j % 5)
            best = read(candidate) > best.value ? candidate : best
        end
    end
    return read(best)
end

@case function loop_list(n)
    list = nothing
    for i in 1:n
        list = Node(list, cell(i))
    end
    total = 0
    while list !== nothing
        total = 10total + read(list.cell)
        list = list.next
    end
    return total
end

@case function union_result(n)
    total = 0
    for i in 1:n
        x = either(i)
        pause()
        total = 10total + (x isa Cell ? x.value : x isa Int ? x : 9)
    end
    return total
end

@case function union_merge(n)
    x, total = 0.5, 0
    for i in 1:n
        pause()
        total += x isa Cell ? x.value : x isa Both ? x.left.value * x.right.value : 1
        x = i % 3 == 1 ? cell(i) : i % 3 == 2 ? both(i) : 1.5
    end
    return total
end

@case function returned_references(n)
    first, second = both(n), both(3n)
    pause()
    return read(first.left) + 10read(second.right) + 100first.right.value + second.left.value
end

@case function returned_roots(n)
    m = mixed(n)
    for i in 1:2
        next = mixed(weigh(m) % 17 + i)
        m = Mixed(next.right, next.count, m.left)
    end
    pause()
    return weigh(m)
end

@case function interior_of_arrays(n)
    a, total = numbers(n), 0
    for i in 1:n
        pause()
        total = 10total + @inbounds a[i]
    end
    return total
end

@case function interior_merge(n)
    total = 0
    for i in 1:2
        a, b = numbers(n), numbers(2n)
        chosen = isodd(i) ? view(a, 2:n) : view(b, n:2n)
        pause()
        total = 100total + @inbounds chosen[1] + chosen[2]
    end
    return total
end

@case function interior_fields(n)
    a, b = hide(both(n))::Both, hide(both(5n))::Both
    chosen = read(a.left) > 3 ? b : a
    pause()
    return read(chosen.left) + 100chosen.right.value
end

# Once the field is overwritten, its object does not keep the old value alive.
@case function overwritten_field(n)
    h = holder()
    h.item = cell(n)
    pause()
    old = h.item::Cell
    h.item = nothing
    pause()
    return old.value + (hide(h) === h)
end

@case function preserve_object(n)
    c = cell(n)
    return GC.@preserve c peek(Ptr{Int}(pointer_from_objref(c)))
end

@case function preserve_in_loop(n)
    a, total = numbers(n), 0
    GC.@preserve a begin
        start = pointer(a)
        for i in 1:3
            c = cell(i)
            total += GC.@preserve c peek(Ptr{Int}(pointer_from_objref(c))) * peek(start + 8i)
        end
    end
    return total
end

# The objects around the cells need no heap, but their fields need roots.
@case function elided_objects(n)
    node = Node(nothing, cell(n))
    scratch = Ref(3n)
    for i in 1:2
        node.cell = cell(read(node.cell) + i)
        scratch[] += GC.@preserve scratch peek(Base.unsafe_convert(Ptr{Int}, scratch))
    end
    pause()
    return node.cell.value + 100scratch[]
end

# Nothing but allocations lies between the definition of each object and its last use.
@case function allocations_in_a_row(n)
    first = Node(nothing, cell(n))
    second = Node(first, first.cell)
    third = Node(second, first.cell)
    return read((hide(Node(third, third.cell))::Node).next.next.next.cell)
end

# The pipeline must not take a root that only an allocator sees for a dead store.
@noinline function box_beside(n)
    c = cell(n)
    return Boxed(c, 1000n)
end

@case function returned_beside_a_box(n)
    boxed = box_beside(n)
    return read(boxed.cell) + boxed.other::Int
end

# Only the handler uses `kept`, and no edge leads there from the calls that throw.
@case function try_handler_only(n)
    kept = cell(n)
    try
        other = cell(2n)
        fail_if(read(other) > 0, 1)
        return 0
    catch
        pause()
        return kept.value
    end
end

@case function try_nested(n)
    outer, total = cell(n), 0
    for i in 1:3
        state = cell(i)
        try
            try
                state = cell(10i)
                fail_if(i > 1, i)
                state = cell(100i)
            catch failure
                total += read((failure::Failure).cell) + state.value
                fail_if(i > 2, 7)
            finally
                total += read(outer)
            end
        catch failure
            total += 1000read((failure::Failure).cell)
        end
        total = 3total + read(state)
    end
    return total + outer.value
end

@case function barrier_field(n)
    h, total = holder(), 0
    for i in 1:n
        h.item = cell(i)
        pause()
        total = 10total + (h.item::Cell).value
    end
    return total
end

@case function barrier_element(n)
    items, total = slots(n), 0
    for i in 1:n
        @inbounds items[i] = cell(i)
        pause()
    end
    for item in items
        total = 10total + (item::Cell).value
    end
    return total
end

# Only the second of the barrier's children is young.
@case function barrier_children(n)
    parent, total = inline(n), 0
    for i in 1:3
        parent.mixed = Mixed(parent.mixed.left, i, cell(i))
        pause()
        total = 10total + parent.mixed.left.value + parent.mixed.right.value
    end
    return total
end

# The barrier must not leave the loop: a collection in the first turn would undo it.
@case function loop_with_barrier(n)
    h = holder()
    pause()
    assign_in_loop(h, n)
    pause()
    pause()
    return (h.item::Cell).value
end

@case function wide_elements(n)
    kept, records, total = cell(n), wides(n), 0
    for i in 1:n
        w = @inbounds records[i]
        pause()
        total = 7total + w.before + w.middle % Int + (w.middle >> 64) % Int + w.after
    end
    return total + kept.value
end

@case function returned_wide_fields(n)
    w = both_wide(wide_with_cell(n))
    pause()
    return digest(w)
end

@case function wide_arguments(n)
    kept = cell(n)
    pause()
    return crowded(1, 2, 3, 4, n, Int128(n) << 64 + 11, 1000n) + kept.value
end

# The throw is outside the loop in the control flow graph, but each exception is an object of its own.
@case function fresh_exceptions(n)
    kept, caught = cell(n), slots(3)
    for i in 1:3
        e = Oops(i)
        try
            i > 0 && throw(e)
        catch x
            @inbounds caught[i] = x
        end
    end
    total = kept.value
    for x in caught
        total = 10total + (x::Oops).number
    end
    return total
end
EXPECTED[:fresh_exceptions] = 5123

# test_execution.py marks the allocation as zeroed, which Julia has no syntax for.
@case function zeroed_each_turn(n)
    kept, total, i = cell(n), 0, 0
    while true
        blank = Blank()
        pause()
        total = 10total + blank.value + (i += 1)
        blank.value = 7
        i == n && return total + kept.value * (hide(blank)::Blank).value
    end
end
EXPECTED[:zeroed_each_turn] = 12345 + 5 * 7

"`h.item` if `wanted`, and else undefined, as an optimizer leaves a variable that is not read on some path."
@inline item_if(wanted::Bool, h::Holder) = Base.llvmcall("""
    entry:
      %wanted = trunc i8 %0 to i1
      br i1 %wanted, label %set, label %join
    set:
      %field = bitcast {} addrspace(10)* %1 to {} addrspace(10)* addrspace(10)*
      %item = load volatile {} addrspace(10)*, {} addrspace(10)* addrspace(10)* %field
      br label %join
    join:
      %merged = phi {} addrspace(10)* [ %item, %set ], [ undef, %entry ]
      ret {} addrspace(10)* %merged
    """, Cell, Tuple{Bool,Any}, wanted, h)

@case function undefined_merge(n)
    kept, h = cell(n), holder()
    item = item_if(hide(false)::Bool, h)
    pause()
    return (Native.CALLS[] < 0 ? item.value : 0) + kept.value
end
EXPECTED[:undefined_merge] = 5

@case function overflowing_half(n)
    a, b = cell(n), cell(Int(isinf(Float32(Float16(n << 62)))))
    return read(a) + read(b)
end
EXPECTED[:overflowing_half] = 6

# Julia 1.10 hands the tuple over in an alloca outside the entry block.
@noinline pick(n) = (cell(n), cell(2n), cell(3n))[n].value

@case function bounds_error_of_a_tuple(n)
    kept = cell(n)
    pause()
    offset = kept.value
    try
        return pick(n)
    catch failure
        pause()
        a, b, c = (failure::BoundsError).a::NTuple{3,Cell}
        return combine(a, b, c) + offset
    end
end

# Julia 1.12 passes the address as a pointer, and takes all that is read through one for rooted.
@noinline function take(address::Ptr{Any})
    c = unsafe_load(address)::Cell
    unsafe_store!(address, nothing)
    pause()
    pause()
    return c.value
end

@case function replaced_behind_a_pointer(n)
    kept, items = cell(2n), slots(1)
    @inbounds items[1] = cell(n)
    return (GC.@preserve items take(Ptr{Any}(pointer(items)))) + kept.value
end

@case function dynamic_arguments(n)
    f = hide(combine)
    return f(cell(n), cell(n + 1), cell(n + 2))::Int
end

@case function dynamic_boxes(n)
    kept = cell(n)
    result = hide(combine)(mixed(n), 1000n)
    return result::Int + read(kept)
end

@case function dynamic_closure(n)
    captured = cell(n)
    step = hide(i -> (captured = cell(captured.value + i)).value)
    arguments = hide((cell(1), cell(2), cell(3)))
    return step(1)::Int + step(2)::Int + combine(arguments...)::Int + read(captured::Cell)
end

end
