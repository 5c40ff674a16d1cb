# Gets the unoptimized IR of methods, and links it with Julia's own LLVM, so that one process of a
# tool handles many methods.
using InteractiveUtils

# The IR holds bare addresses of the objects that the typed code refers to.
const TYPED_CODE = Any[]

function unoptimized_ir(instance::Core.MethodInstance)
    code = world = Base.get_world_counter()
    if VERSION >= v"1.12-"
        code = Base.Compiler.typeinf_code(Base.Compiler.NativeInterpreter(world), instance, true)
        push!(TYPED_CODE, code)
    end
    wrapper, strip_metadata, whole_module, optimize = false, false, true, false
    return InteractiveUtils._dump_function_llvm(
        instance, code, wrapper, strip_metadata, whole_module, optimize, :none, Base.CodegenParams())
end

const LLVM = Base.libllvm_path()
const Handle = Ptr{Cvoid}

function parse_module(context::Handle, ir::String)
    buffer = @ccall LLVM.LLVMCreateMemoryBufferWithMemoryRangeCopy(
        ir::Ptr{UInt8}, sizeof(ir)::Csize_t, "method"::Cstring)::Handle
    parsed, message = Ref{Handle}(), Ref{Cstring}()
    failed = @ccall LLVM.LLVMParseIRInContext(
        context::Handle, buffer::Handle, parsed::Ptr{Handle}, message::Ptr{Cstring})::Cint
    failed == 0 || error(unsafe_string(message[]))
    return parsed[]
end

"Links modules that are given as text, and writes the result as bitcode."
function write_linked(path::String, modules::Vector{String})
    context = @ccall LLVM.LLVMContextCreate()::Handle
    linked = parse_module(context, modules[1])
    for ir in modules[2:end]
        next = parse_module(context, ir)
        failed = @ccall LLVM.LLVMLinkModules2(linked::Handle, next::Handle)::Cint
        failed == 0 || error("cannot link $path")
    end
    failed = @ccall LLVM.LLVMWriteBitcodeToFile(linked::Handle, path::Cstring)::Cint
    failed == 0 || error("cannot write $path")
    @ccall LLVM.LLVMContextDispose(context::Handle)::Cvoid
end
