# Has Julia generate the unoptimized IR of a kernel and its callees. All calls here go to Julia's own LLVM.

include("internals.jl")

const PTX_TRIPLE = "nvptx64-nvidia-cuda"
const GCN_TRIPLE = "amdgcn-amd-amdhsa"
const SPIRV_TRIPLE = "spirv64-unknown-unknown"

function triple_of(target::AbstractString)
    startswith(target, "sm_") && return PTX_TRIPLE
    startswith(target, "gfx") && return GCN_TRIPLE
    target == "spirv64" && return SPIRV_TRIPLE
    throw(CompileError("unknown processor '$target'; name a GPU, such as sm_90 or gfx90a"))
end

function data_layout(triple::String)
    # Julia picks the wrong field of a struct unless the layout aligns i128 as the host does.
    common = "e-i64:64-i128:$(8Base.datatype_alignment(Int128))-v16:16-v32:32"
    vectors = "v24:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
    # With typed pointers, Julia writes invalid IR if the stack has an address space. The library moves it there.
    stack = VERSION < v"1.12-" ? "" : "-A5"
    own = triple == PTX_TRIPLE ? "n16:32:64" : triple == SPIRV_TRIPLE ? "$vectors-G1" :
        "$vectors-v2048:2048-p2:32:32-p3:32:32-p5:32:32-p6:32:32-n32:64-S32$stack-G1-ni:7"
    return "$common-$own-ni:10:11:12:13"
end

# LLVMModuleFlagBehavior.
const MUST_AGREE, SHOULD_AGREE = Cint(0), Cint(1)

# The newest kind of code object that the lld of Julia 1.10 links.
const CODE_OBJECT_FLAG = "amdhsa_code_object_version" => 500

function add_flag(mod::Handle, behavior::Cint, (key, value)::Pair)
    context = @host LLVMGetModuleContext(mod::Handle)::Handle
    if value isa String
        node = @host LLVMMDStringInContext2(context::Handle, value::Cstring, sizeof(value)::Csize_t)::Handle
    else
        i32 = @host LLVMInt32TypeInContext(context::Handle)::Handle
        number = @host LLVMConstInt(i32::Handle, value::Culonglong, 0::Cint)::Handle
        node = @host LLVMValueAsMetadata(number::Handle)::Handle
    end
    @host LLVMAddModuleFlag(mod::Handle, behavior::Cint, key::Cstring, sizeof(key)::Csize_t, node::Handle)::Cvoid
end

"A thread-safe module for `triple`, which owns its context."
function empty_module(triple::String)
    owner, context = Internals.new_context()
    mod = @host LLVMModuleCreateWithNameInContext("kernel"::Cstring, context::Handle)::Handle
    @host LLVMSetTarget(mod::Handle, triple::Cstring)::Cvoid
    @host LLVMSetDataLayout(mod::Handle, data_layout(triple)::Cstring)::Cvoid
    add_flag(mod, SHOULD_AGREE, "Dwarf Version" => 4)
    add_flag(mod, SHOULD_AGREE, "Debug Info Version" => 3)
    safe = @host LLVMOrcCreateNewThreadSafeModule(mod::Handle, owner::Handle)::Handle
    @host LLVMOrcDisposeThreadSafeContext(owner::Handle)::Cvoid
    return safe
end

function find_instance(f, types::Type, world::UInt)
    Internals.check()
    signature = Base.signature_type(f, types)
    Base.isdispatchtuple(signature) ||
        throw(ArgumentError("the argument types of a kernel must be concrete, not $types"))
    hasmethod(f, types; world) || throw(MethodError(f, types, world))
    return Core.Compiler.specialize_method(Base._which(signature; world))
end

function find_entry(native::Handle, code)
    boxed, specialized = Ref{Int32}(0), Ref{Int32}(0)
    code === nothing ||
        @ccall jl_get_function_id(native::Handle, code::Any, boxed::Ref{Int32}, specialized::Ref{Int32})::Cvoid
    specialized[] > 0 || throw(CompileError("Julia has generated no code for the kernel"))
    return @ccall jl_get_llvm_function(native::Handle, (specialized[] - 1)::UInt32)::Handle
end

"Marks `entry` as the kernel `name`, and prints its module."
function print_kernel(entry::Handle, name::String, triple::String)
    mod = @host LLVMGetGlobalParent(entry::Handle)::Handle
    context = @host LLVMGetModuleContext(mod::Handle)::Handle
    @host LLVMSetValueName2(entry::Handle, name::Ptr{UInt8}, sizeof(name)::Csize_t)::Cvoid
    node = @host LLVMMDNodeInContext(context::Handle, entry::Ref{Handle}, 1::Cuint)::Handle
    @host LLVMAddNamedMetadataOperand(mod::Handle, "julia.kernel"::Cstring, node::Handle)::Cvoid
    add_flag(mod, MUST_AGREE, "julia.version" => "$(VERSION.major).$(VERSION.minor)")
    triple == GCN_TRIPLE && add_flag(mod, MUST_AGREE, CODE_OBJECT_FLAG)
    message = @host LLVMPrintModuleToString(mod::Handle)::Cstring
    text = unsafe_string(message)
    @host LLVMDisposeMessage(message::Cstring)::Cvoid
    return text
end

"""
Julia ends each function's symbol with a counter of the process. This counts within the module. The
names of the `entry` and of what is only declared are the user's.
"""
function renumber(ir::String, entry::String)
    kept = push!(Set{String}(found[1] for found in eachmatch(r"^declare [^@]*@\"?([^\"(]+)"m, ir)), entry)
    numbers = Dict{String,Int}()
    function rename(symbol)
        stem, counter = rsplit(symbol, '_'; limit=2)
        return symbol in kept ? symbol : "$(stem)_$(get!(numbers, counter, length(numbers) + 1))"
    end
    symbols = r"(?:@\"?|linkageName: \")\K(?:julia|jfptr|japi\d|j1?)_[^\"\s(]*_\d+(?=[\"(),}\]\s])"
    return replace(ir, symbols => rename)
end

function generate_ir(instance::Core.MethodInstance, world::UInt, triple::String, name::String)
    isempty(name) && throw(ArgumentError("the name of a kernel cannot be empty"))
    safe = empty_module(triple)
    native = C_NULL
    try
        native, code = Internals.emit_native(instance, world, safe)
        ir = renumber(print_kernel(find_entry(native, code), name, triple), name)
        return ir * describe_objects(ir, instance)
    finally
        # Julia has no function that frees its record. But if the record starts with the module, which
        # is nearly all of its memory, then disposing of that frees both.
        if native != C_NULL && native == @ccall jl_get_llvm_module(native::Handle)::Handle
            @host LLVMOrcDisposeThreadSafeModule(native::Handle)::Cvoid
        end
        @host LLVMOrcDisposeThreadSafeModule(safe::Handle)::Cvoid
    end
end

# The kernels of the newest world. Defining any method starts another world.
const KERNELS = IdDict{Any,@NamedTuple{ir::String, label::String}}()
const KERNELS_WORLD = Ref(UInt(0))
const KERNELS_LOCK = ReentrantLock()

"The module of the kernel `f` as text, and a label for messages."
function get_kernel(f, argtypes, triple::String, name::Union{Nothing,AbstractString})
    types = Base.to_tuple_type(argtypes)
    key = (Base.signature_type(f, types), triple, name === nothing ? name : String(name))
    @lock KERNELS_LOCK begin
        world = Base.get_world_counter()
        world == KERNELS_WORLD[] || (empty!(KERNELS); KERNELS_WORLD[] = world)
        get!(KERNELS, key) do
            instance = find_instance(f, types, world)
            ir = generate_ir(instance, world, triple, String(something(name, instance.def.name)))
            (; ir, label="$(instance.def.name)($(join(types.parameters, ", ")))")
        end
    end
end
