# Prints the facts that lowering needs of this Julia's runtime (1.10 to 1.13), as pass options.
using InteractiveUtils

const RUNTIME = Libc.Libdl.dlopen("libjulia-internal")

exported(name::Symbol) = unsafe_load(Ptr{Cint}(Libc.Libdl.dlsym(RUNTIME, name)))

optimized_ir(f) = sprint(io -> code_llvm(io, f, (); dump_module=true, debuginfo=:none))

function safepoint_offset()
    ir = optimized_ir(() -> GC.safepoint())
    address = match(r"%safepoint = load [^%]*(%[\w.]+)", ir)[1]
    element, index = match(Regex("\\Q$address\\E = getelementptr [a-z ]*?(\\S+), .* (\\d+)\n"), ir)
    return parse(Int, index) * (element == "i8" ? 1 : sizeof(Int))
end

# The byte that becomes 2 while the thread is GC-safe.
function gc_state_offset()
    before, during = zeros(UInt8, 512), zeros(UInt8, 512)
    GC.@preserve before during begin
        from, to = pointer(before), pointer(during)
        state = @ccall jl_get_ptls_states()::Ptr{UInt8}
        unsafe_copyto!(from, state, 512)
        previous = @ccall jl_gc_safe_enter()::Int8
        unsafe_copyto!(to, state, 512)
        @ccall jl_gc_safe_leave(previous::Int8)::Cvoid
    end
    return only(findall((before .== 0) .& (during .== 2))) - 1
end

println("task-gcstack=", exported(:jl_task_gcstack_offset))
println("task-ptls=", exported(:jl_task_ptls_offset))
println("tls-safepoint=", safepoint_offset())
println("tls-gc-state=", gc_state_offset())
println("tls-gc-pools=", @ccall jl_gc_classify_pools(0::Csize_t, Ref{Cint}()::Ptr{Cint})::Cint)
println("tls-elf-support=", exported(:jl_tls_elf_support) == 0 ? "no" : "yes")

if VERSION < v"1.13-"
    ir = optimized_ir(() -> try println() catch end)
    size, alignment = match(r"alloca (?:\[|i8, i32 )(\d{3,})(?: x i8\])?, align (\d+)", ir)
    println("handler-size=", size)
    println("handler-align=", alignment)
    println("setjmp=", match(r"@(\w*setjmp)\(", ir)[1])
end
