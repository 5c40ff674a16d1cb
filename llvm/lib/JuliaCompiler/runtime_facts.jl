# Measures the runtime facts of the Julia that runs it. Its value, FACTS, has a
# pair for each entry of a facts file.
#
# A measurement that fails is an error. Only facts that this Julia does not have
# are left out, and the getter of the GC stack and its key, which mean nothing
# once this process has ended.

using InteractiveUtils: code_llvm

# A call with another signature than the runtime's would crash.
v"1.10-" <= VERSION < v"1.16-" ||
    error("the runtime of Julia $VERSION is not known; this measures Julia 1.10 to 1.15")

const W = sizeof(Int)
const VALUE = raw"%[-\w.$]+"

optimized(f) = sprint(io -> code_llvm(io, f, (); raw=true, debuginfo=:none))

function definition(ir, value)
    found = findfirst("  $value = ", ir)
    found === nothing ? "" : ir[last(found)+1:findnext('\n', ir, last(found))-1]
end

function size_of(type)
    (type == "ptr" || endswith(type, '*')) && return W
    array = match(r"^\[(\d+) x (.+)\]$", type)
    array === nothing || return parse(Int, array[1]) * size_of(array[2])
    parse(Int, match(r"^i(\d+)$", type)[1]) ÷ 8
end

"The value that `pointer` is a constant offset from, and that offset."
function origin(ir, pointer)
    text = definition(ir, pointer)
    cast = match(Regex("^bitcast .+ ($VALUE) to "), text)
    cast === nothing || return origin(ir, cast[1])
    startswith(text, "getelementptr") || return pointer, 0
    flags = "(?:inbounds |nusw |nuw )*"
    gep = match(Regex("^getelementptr $flags(.+?), .+ ($VALUE), i\\d+ (-?\\d+)(?:, i\\d+ 0)*(?:, !|\$)"), text)
    base, offset = origin(ir, gep[2])
    base, offset + parse(Int, gep[3]) * size_of(gep[1])
end

"The first call of setjmp, and the stack memory that its argument points into."
function jump_buffer(ir)
    call = match(Regex("call i32 @(\\w*setjmp\\w*)\\([^%]*($VALUE)"), ir)
    buffer, offset = origin(ir, call[2])
    alloca = match(r"^alloca (.+?)(?:, i\d+ (\d+))?, align (\d+)", definition(ir, buffer))
    size = size_of(alloca[1]) * parse(Int, something(alloca[2], "1"))
    (; name=call[1], buffer, offset, size, align=parse(Int, alloca[3]))
end

gcstack_offset() = unsafe_load(cglobal(:jl_task_gcstack_offset, Cint))

"The `index`th word after the field `ptls` of the running task."
@noinline function task_word(index)
    ptls = unsafe_load(cglobal(:jl_task_ptls_offset, Cint))
    unsafe_load(Ptr{UInt}(pointer_from_objref(current_task()) + ptls), index + 1)
end

function task()
    ptls = unsafe_load(cglobal(:jl_task_ptls_offset, Cint))
    # Which fields lie between depends on the build. Only the handler changes in a `try`.
    words() = [Base.inferencebarrier(task_word)(index) for index in 1:4]
    outside = words()
    inside = try words() finally Base.inferencebarrier(identity)(nothing) end
    ["task-gcstack" => gcstack_offset(), "task-ptls" => ptls,
     "task-eh" => ptls + W * only(findall(inside .!= outside))]
end

function safepoint()
    ir = optimized(() -> GC.safepoint())
    page = match(Regex("load (?:atomic )?volatile [^%]+($VALUE)"), ir)[1]
    field = match(Regex("^load [^%]+($VALUE)"), definition(ir, page))[1]
    ["tls-safepoint" => origin(ir, field)[2]]
end

function gc_state()
    size = 512
    before, after = zeros(UInt8, size), zeros(UInt8, size)
    GC.@preserve before after begin
        first, second = pointer(before), pointer(after)
        state = ccall(:jl_get_ptls_states, Ptr{UInt8}, ())
        unsafe_copyto!(first, state, size)
        old = ccall(:jl_gc_safe_enter, Int8, ())
        unsafe_copyto!(second, state, size)
        ccall(:jl_gc_safe_leave, Cvoid, (Int8,), old)
    end
    ["tls-gc-state" => only([i - 1 for i in 1:size if before[i] == 0 && after[i] == 2])]
end

function pools()
    isdefined(GC, :gc_active_impl) && !occursin("stock", GC.gc_active_impl()) && return []
    cell = Ref{Cint}(0)
    pool(size) = ccall(:jl_gc_classify_pools, Cint, (Csize_t, Ref{Cint}), size, cell)
    # The passes compute the other pools' offsets from that of the first. The largest cells
    # follow 48 others, and on a 32-bit platform those of 4 and perhaps of 12 bytes.
    has_cells_of_12 = W == 4 && Base.datatype_alignment(Int128) == 4
    first = pool(0) - (W == 4) * 3W
    last = first + (48 + (W == 4) + has_cells_of_12) * 3W
    pool(2032 - W) == last && cell[] == 2032 && pool(2033 - W) == -1 ||
        error("the pools have other sizes than those of an ordinary build")
    ["tls-gc-pools" => first]
end

function handler()
    setjmp = jump_buffer(optimized(() -> try Base.inferencebarrier(identity)() catch end))
    ["handler-size" => setjmp.size, "handler-align" => setjmp.align, "setjmp" => setjmp.name]
end

function reset_context()
    isdefined(Base, Symbol("@cancel_check")) || return []
    ir = optimized(@eval () -> Base.@cancel_check)
    context = jump_buffer(ir)
    stores = eachmatch(Regex("store atomic volatile ptr ($VALUE), ptr ($VALUE)"), ir)
    # Relative to the GC stack, which is a field of the task.
    field = only(unique(origin(ir, s[2])[2] for s in stores if s[1] == context.buffer))
    # Its own address, the GC stack and the handler precede the registers.
    context.offset == 3W || error("the reset context has other fields than are known")
    ["task-reset-ctx" => gcstack_offset() + field, "reset-ctx-size" => context.size,
     "reset-ctx-align" => context.align, "reset-ctx-mctx" => context.offset,
     "reset-ctx-gcstack" => W, "reset-ctx-eh" => 2W]
end

elf_support() = ["tls-elf-support" => unsafe_load(cglobal(:jl_tls_elf_support, Cint)) != 0]

tls_offset() = ["tls-offset" => unsafe_load(cglobal(:jl_tls_offset, Int))]

FACTS = Pair{String,Any}["format" => 1, "julia" => string(VERSION)]
for measure in (task, safepoint, gc_state, pools, handler, reset_context, elf_support, tls_offset)
    try
        append!(FACTS, measure())
    catch failure
        error("cannot measure `$measure` of Julia $VERSION: ", sprint(showerror, failure))
    end
end
FACTS
