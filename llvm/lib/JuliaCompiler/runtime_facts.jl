# Measures the runtime facts of the Julia that runs it. Its value, FACTS, has a
# pair for each entry of a facts file.
#
# A fact that cannot be measured is left out, never guessed. So are the getter of
# the GC stack and its key, which mean nothing once this process has ended.

using InteractiveUtils: code_llvm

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

function task()
    ptls = unsafe_load(cglobal(:jl_task_ptls_offset, Cint))
    ["task-gcstack" => gcstack_offset(), "task-ptls" => ptls, "task-eh" => ptls + 2W]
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
    # The passes compute the other pools' offsets from this one.
    W == 8 && pool(2024) == pool(0) + 48 * 24 && pool(2025) == -1 || return []
    ["tls-gc-pools" => pool(0)]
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
    ["task-reset-ctx" => gcstack_offset() + field, "reset-ctx-size" => context.size,
     "reset-ctx-align" => context.align, "reset-ctx-mctx" => context.offset,
     "reset-ctx-gcstack" => W, "reset-ctx-eh" => 2W]
end

elf_support() = ["tls-elf-support" => unsafe_load(cglobal(:jl_tls_elf_support, Cint)) != 0]

tls_offset() = ["tls-offset" => unsafe_load(cglobal(:jl_tls_offset, Int))]

FACTS = Pair{String,Any}["format" => 1, "julia" => string(VERSION)]
for measure in (task, safepoint, gc_state, pools, handler, reset_context, elf_support, tls_offset)
    append!(FACTS, try measure() catch; [] end)
end
FACTS
