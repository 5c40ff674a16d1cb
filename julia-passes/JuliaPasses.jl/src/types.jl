# LLVMJuliaBuiltinType and LLVMJuliaStructKind.
@enum Builtin::Cint BOXED BOTTOM TYPE_OF_BOTTOM BOOL FLOAT16 BFLOAT16 FLOAT32 FLOAT64 PTR MEMORYREF INDEXED_MEMORYREF
@enum StructKind::Cint PLAIN TUPLE VEC_ELEMENT TYPE_OF_TYPES

"Which of the library's built-in types `T` is, if any."
function builtin_of(T)
    T === Union{} && return BOTTOM
    T === Type{Union{}} && return TYPE_OF_BOTTOM
    T isa Union && return nothing
    (!isconcretetype(T) || ismutabletype(T)) && return BOXED
    T <: Ptr && return PTR
    if isdefined(Core, :GenericMemoryRef) && T <: Core.GenericMemoryRef
        element = T.parameters[2]
        # The elements of an atomic memory of unions are boxed.
        indexed = Base.isbitsunion(element) ? T.parameters[1] !== :atomic :
                  Base.allocatedinline(element) && Core.sizeof(element) == 0
        return indexed ? INDEXED_MEMORYREF : MEMORYREF
    end
    isdefined(Core, :BFloat16) && T === Core.BFloat16 && return BFLOAT16
    return T === Bool ? BOOL : T === Float16 ? FLOAT16 : T === Float32 ? FLOAT32 : T === Float64 ? FLOAT64 : nothing
end

struct Describer
    lowering::Handle
    known::IdDict{Any,Handle}
end

describe(d::Describer, T) = get!(() -> describe_anew(d, T), d.known, T)

function describe_union(d::Describer, members::Vector{Handle})
    return @gpu LLVMJuliaDescribeUnion(d.lowering::Handle, members::Ptr{Handle}, length(members)::Cuint)::Handle
end

"A field that is a reference is not looked into, which ends the walk of a recursive type."
function describe_field(d::Describer, owner::DataType, index::Int)
    T = fieldtype(owner, index)
    members = T isa Union ? Base.uniontypes(T) : Any[T]
    inline = !Base.DataTypeFieldDesc(owner)[index].isptr
    # Where Type{Union{}} is inline, it is a singleton like any other.
    stored(member) = !inline ? Any : member === Type{Union{}} ? Nothing : member
    return describe_union(d, Handle[describe(d, stored(member)) for member in members])
end

function describe_anew(d::Describer, T)
    builtin = builtin_of(T)
    builtin === nothing || return @gpu LLVMJuliaDescribeBuiltin(d.lowering::Handle, builtin::Builtin)::Handle
    T isa Union && return describe(d, Any)
    if T <: Core.LLVMPtr
        space = T.parameters[2]
        space isa Integer && 0 <= space < 2^24 ||
            throw(ArgumentError("the address space of $T must be an integer below 2^24"))
        return @gpu LLVMJuliaDescribeLLVMPtr(d.lowering::Handle, space::Cuint)::Handle
    end
    if isprimitivetype(T)
        bits = isdefined(Core, :bitsizeof) ? Core.bitsizeof(T) : 8sizeof(T)
        return @gpu LLVMJuliaDescribePrimitive(d.lowering::Handle, bits::Cuint)::Handle
    end
    is_kind = Base.iskindtype(T) && T !== Core.TypeofBottom
    kind = T <: Tuple ? TUPLE : T <: VecElement ? VEC_ELEMENT : is_kind ? TYPE_OF_TYPES : PLAIN
    fields = Handle[describe_field(d, T, index) for index in 1:fieldcount(T)]
    return @gpu LLVMJuliaDescribeStruct(d.lowering::Handle, kind::StructKind, fields::Ptr{Handle},
                                        length(fields)::Cuint)::Handle
end

"""
    lower_type(T) -> (; llvm::String, boxed::Bool)

The LLVM type that this Julia gives a value of type `T`, with opaque pointers, and whether that refers to
the value instead of holding it.

```jldoctest
julia> JuliaPasses.lower_type(ComplexF64)
(llvm = "[2 x double]", boxed = false)
```
"""
function lower_type(T::Type)
    with_context() do context
        created = Ref(C_NULL)
        check(@gpu LLVMJuliaCreateTypeLowering(context::Handle, string(VERSION)::Cstring, Sys.MACHINE::Cstring,
                                               created::Ref{Handle})::Handle)
        disposing(:LLVMJuliaDisposeTypeLowering, created[]) do lowering
            description = describe(Describer(lowering, IdDict()), T)
            type, boxed = Ref(C_NULL), Ref{Cint}(0)
            check(@gpu LLVMJuliaLowerType(lowering::Handle, description::Handle, type::Ref{Handle},
                                          boxed::Ref{Cint})::Handle)
            return (llvm=take_message(@gpu LLVMPrintTypeToString(type[]::Handle)::Cstring), boxed=boxed[] != 0)
        end
    end
end
