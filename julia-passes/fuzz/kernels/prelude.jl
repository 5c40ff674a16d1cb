# What the generated kernels call, beside Base.
module Prelude

using Base: llvmcall
using Core: LLVMPtr

export Duo, Trio, Box, Lanes, load, store!, pointer_at, tame, nonzero, index, chop, digest, lanewise

struct Duo{A,B}; a::A; b::B; end
struct Trio{A,B,C}; a::A; b::B; c::C; end
mutable struct Box{A,B}; a::A; b::B; end
const Lanes{N,T} = NTuple{N,VecElement{T}}

## Memory. Julia copies a struct through a Ptr. Through an LLVMPtr it is one LLVM value, as in CUDA.jl.

pointer_at(::Type{T}, memory, offset) where {T} = reinterpret(Ptr{T}, memory) + offset

load(::Type{T}, memory::Ptr, offset) where {T} =
    Core.Intrinsics.pointerref(pointer_at(T, memory, offset), 1, Base.datatype_alignment(T))

store!(memory::Ptr, offset, x::T) where {T} =
    Core.Intrinsics.pointerset(pointer_at(T, memory, offset), x, 1, Base.datatype_alignment(T))

function llvm_type(T)
    T <: AbstractFloat && return ("half", "float", "double")[trailing_zeros(sizeof(T))]
    T <: Integer && return "i$(8sizeof(T))"
    T <: VecElement && return llvm_type(fieldtype(T, 1))
    fields = String[llvm_type(F) for F in T.parameters]
    all(==(fields[1]), fields) || return "{ $(join(fields, ", ")) }"
    return fieldtype(T, 1) <: VecElement ? "<$(length(fields)) x $(fields[1])>" : "[$(length(fields)) x $(fields[1])]"
end

"The LLVM type of `T`, the code that makes an address of `%0`, and the operands that access it."
function access(T)
    type = llvm_type(T)
    pointer = VERSION < v"1.11-" ? "$type addrspace(1)*" : "ptr addrspace(1)"
    return type, "%p = inttoptr i64 %0 to $pointer", "$pointer %p, align $(Base.datatype_alignment(T))"
end

@inline @generated function load(::Type{T}, memory::LLVMPtr, offset) where {T}
    type, start, place = access(T)
    ir = "$start\n%x = load $type, $place\nret $type %x"
    return :(llvmcall($ir, T, Tuple{Int}, reinterpret(Int, memory) + offset))
end

@inline @generated function store!(memory::LLVMPtr, offset, x::T) where {T}
    type, start, place = access(T)
    ir = "$start\nstore $type %1, $place\nret void"
    return :(llvmcall($ir, Cvoid, Tuple{Int,T}, reinterpret(Int, memory) + offset, x))
end

## What makes a result defined

"Julia does not say which NaN an operation gives."
tame(x::AbstractFloat) = ifelse(isnan(x), oftype(x, NaN), x)

nonzero(x) = ifelse(iszero(x), one(x), x)

index(x, count) = Int(rem(x % UInt8, count % UInt8)) + 1

"`unsafe_trunc`, where that is defined."
function chop(::Type{T}, x) where {T}
    limit = 2 * Float64(typemax(T) >> 1 + one(T))
    fits = T <: Signed ? -limit <= x < limit : -1 < x < limit
    return fits ? unsafe_trunc(T, x) : zero(T)
end

## Something to dispatch on

digest(x::Integer) = x % UInt64 + (x >> 64) % UInt64 + sizeof(x) % UInt64
digest(x::AbstractFloat) = ~digest(reinterpret(Base.uinttype(typeof(x)), x))
digest(::Nothing) = 0x0123456789abcdef

"The LLVM `instruction` on whole vectors. A comparison chooses between its operands."
@inline @generated function lanewise(::Val{instruction}, x::V, y::V) where {instruction,V}
    type = llvm_type(V)
    code = instruction in (:slt, :ult, :sgt, :ugt) ?
        "%c = icmp $instruction $type %0, %1\n%r = select <$(fieldcount(V)) x i1> %c, $type %0, $type %1" :
        "%r = $instruction $type %0, %1"
    return :(llvmcall($("$code\nret $type %r"), V, Tuple{V,V}, x, y))
end

tame(x::Lanes{N}) where {N} = ntuple(lane -> VecElement(tame(x[lane].value)), Val(N))

end
