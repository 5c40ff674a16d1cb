# Compiles kernels with JuliaPasses.jl and runs them on an NVIDIA GPU, through the CUDA driver alone.
#
#   julia --project=../JuliaPasses.jl launch.jl
#
# Exits with 77 if there is no GPU, and with 1 if a value is wrong.
import JuliaPasses

const TARGET = :ptx
include("device.jl")

function saxpy!(y, x, a)
    i = global_x()
    i <= length(y) && (y[i] = a * x[i] + y[i])
    return
end

mutable struct Walk
    value::Int
    steps::Int
end

# The object is passed to a call, and lives on the stack.
@noinline advance!(w) = (w.value = isodd(w.value) ? 3w.value + 1 : w.value ÷ 2; w.steps += 1)

function collatz(n)
    w = Walk(n, 0)
    while w.value != 1
        advance!(w)
    end
    return w.steps
end

function collatz!(out)
    i = global_x()
    i <= length(out) && (out[i] = collatz(i))
    return
end

## The driver

const CUDA = "libcuda.so.1"
const Handle = Ptr{Cvoid}

check(status::Cint) = status == 0 || error("the CUDA driver returned $status")

"Makes the first GPU current, and gives its architecture."
function open_gpu()
    if Libc.Libdl.dlopen(CUDA; throw_error=false) === nothing || @ccall(CUDA.cuInit(0::Cuint)::Cint) != 0
        println(stderr, "there is no NVIDIA GPU")
        exit(77)
    end
    context, major, minor = Ref{Handle}(), Ref{Cint}(), Ref{Cint}()
    check(@ccall CUDA.cuDevicePrimaryCtxRetain(context::Ref{Handle}, 0::Cint)::Cint)
    check(@ccall CUDA.cuCtxSetCurrent(context[]::Handle)::Cint)
    check(@ccall CUDA.cuDeviceGetAttribute(major::Ref{Cint}, 75::Cint, 0::Cint)::Cint)
    check(@ccall CUDA.cuDeviceGetAttribute(minor::Ref{Cint}, 76::Cint, 0::Cint)::Cint)
    # The driver compiles PTX for any GPU that is newer than its target.
    return "sm_$(min(10major[] + minor[], 90))"
end

function upload(host::Vector{T}) where {T}
    address = Ref{UInt64}()
    check(@ccall CUDA.cuMemAlloc_v2(address::Ref{UInt64}, sizeof(host)::Csize_t)::Cint)
    check(@ccall CUDA.cuMemcpyHtoD_v2(address[]::UInt64, host::Ptr{T}, sizeof(host)::Csize_t)::Cint)
    return DevArray(reinterpret(LLVMPtr{T,1}, address[]), size(host))
end

function download(device::Vec{T}) where {T}
    host = Vector{T}(undef, length(device))
    address = reinterpret(UInt64, device.ptr)
    check(@ccall CUDA.cuMemcpyDtoH_v2(host::Ptr{T}, address::UInt64, sizeof(host)::Csize_t)::Cint)
    return host
end

"Compiles `f`, and runs it with at least `count` threads. Each argument that has bytes is passed as those."
function launch(f, arguments...; target, count, block=256, times=1, settings...)
    ptx = JuliaPasses.compile(f, map(typeof, arguments); target, name="kernel", max_threads=block, settings...)
    loaded, kernel = Ref{Handle}(), Ref{Handle}()
    check(@ccall CUDA.cuModuleLoadData(loaded::Ref{Handle}, ptx::Cstring)::Cint)
    check(@ccall CUDA.cuModuleGetFunction(kernel::Ref{Handle}, loaded[]::Handle, "kernel"::Cstring)::Cint)
    cells = [Ref(argument) for argument in arguments if sizeof(typeof(argument)) != 0]
    GC.@preserve cells for _ in 1:times
        pointers = [pointer_from_objref(cell) for cell in cells]
        check(@ccall CUDA.cuLaunchKernel(kernel[]::Handle, cld(count, block)::Cuint, 1::Cuint, 1::Cuint,
                                         block::Cuint, 1::Cuint, 1::Cuint, 0::Cuint, C_NULL::Handle,
                                         pointers::Ptr{Handle}, C_NULL::Handle)::Cint)
    end
    check(@ccall CUDA.cuCtxSynchronize()::Cint)
end

function report(name, target, found, expected)
    right = count(found .== expected)
    println("$name on $target: $right of $(length(expected)) values are right")
    right == length(expected) || exit(1)
end

function main(count=10_000)
    target = open_gpu()

    x, y = Float32.(1:count), Float32.(count:-1:1)
    result = upload(y)
    launch(saxpy!, result, upload(x), 2.5f0; target, count)
    report("saxpy", target, download(result), 2.5f0 .* x .+ y)

    steps = upload(zeros(Int, count))
    launch(collatz!, steps; target, count)
    report("collatz", target, download(steps), collatz.(1:count))
end

abspath(PROGRAM_FILE) == @__FILE__() && main()
