# Runs PTX through the CUDA driver, which may be the simulator.

const CUDA = "libcuda.so.1"
const Handle = Ptr{Cvoid}
const SUCCESS, ASSERTION_FAILED = Cint(0), Cint(710)

struct DriverError <: Exception
    status::Cint
end

check(status::Cint) = status == SUCCESS || throw(DriverError(status))

function status_name(status::Cint)
    name = Ref{Cstring}(C_NULL)
    known = SUCCESS == @ccall CUDA.cuGetErrorName(status::Cint, name::Ref{Cstring})::Cint
    return known ? unsafe_string(name[]) : "status $status"
end

Base.showerror(io::IO, error::DriverError) = print(io, "the driver answers ", status_name(error.status))

"Makes the first device current. Gives its architecture, and whether it is the simulator."
function open_device()
    context, major, minor, name = Ref{Handle}(), Ref{Cint}(), Ref{Cint}(), zeros(UInt8, 256)
    check(@ccall CUDA.cuInit(0::Cuint)::Cint)
    check(@ccall CUDA.cuDevicePrimaryCtxRetain(context::Ref{Handle}, 0::Cint)::Cint)
    check(@ccall CUDA.cuCtxSetCurrent(context[]::Handle)::Cint)
    check(@ccall CUDA.cuDeviceGetAttribute(major::Ref{Cint}, 75::Cint, 0::Cint)::Cint)
    check(@ccall CUDA.cuDeviceGetAttribute(minor::Ref{Cint}, 76::Cint, 0::Cint)::Cint)
    check(@ccall CUDA.cuDeviceGetName(name::Ptr{UInt8}, length(name)::Cint, 0::Cint)::Cint)
    # The driver compiles PTX for any GPU that is newer than its target.
    return "sm_$(min(10major[] + minor[], 90))", startswith(String(name), "PTX simulator")
end

"Only the simulator can go on after a launch has failed."
forget_fault() = check(@ccall CUDA.cuDevicePrimaryCtxReset_v2(0::Cint)::Cint)

function load_module(ptx::String)
    loaded = Ref{Handle}()
    check(@ccall CUDA.cuModuleLoadData(loaded::Ref{Handle}, ptx::Cstring)::Cint)
    return loaded[]
end

unload_module(loaded::Handle) = @ccall CUDA.cuModuleUnload(loaded::Handle)::Cint

"Runs one thread of `kernel` on a copy of `memory`. Gives the status, and what became of the copy."
function launch(loaded::Handle, memory::Vector{UInt8}, parameters::Vector{Vector{UInt8}}, recovers::Bool)
    kernel, address, result = Ref{Handle}(), Ref{UInt64}(), similar(memory)
    check(@ccall CUDA.cuModuleGetFunction(kernel::Ref{Handle}, loaded::Handle, "kernel"::Cstring)::Cint)
    check(@ccall CUDA.cuMemAlloc_v2(address::Ref{UInt64}, length(memory)::Csize_t)::Cint)
    check(@ccall CUDA.cuMemcpyHtoD_v2(address[]::UInt64, memory::Ptr{UInt8}, length(memory)::Csize_t)::Cint)
    GC.@preserve address parameters begin
        pointers = Handle[pointer_from_objref(address)]
        for bytes in parameters
            push!(pointers, pointer(bytes))
        end
        check(@ccall CUDA.cuLaunchKernel(kernel[]::Handle, 1::Cuint, 1::Cuint, 1::Cuint, 1::Cuint, 1::Cuint, 1::Cuint,
                                         0::Cuint, C_NULL::Handle, pointers::Ptr{Handle}, C_NULL::Handle)::Cint)
    end
    status = @ccall CUDA.cuCtxSynchronize()::Cint
    status == SUCCESS || (recovers ? forget_fault() : check(status))
    check(@ccall CUDA.cuMemcpyDtoH_v2(result::Ptr{UInt8}, address[]::UInt64, length(memory)::Csize_t)::Cint)
    check(@ccall CUDA.cuMemFree_v2(address[]::UInt64)::Cint)
    return status, result
end
