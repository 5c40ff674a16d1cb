# Prints, as JSON, a few hundred types as they are declared, each with the layout and the
# LLVM type that this Julia gives it. A type comes after the types of its fields.

using InteractiveUtils: code_llvm
using Libdl: dlopen, dlsym
using Random: Xoshiro

const LIBLLVM = dlopen(Base.libllvm_path())
const CONTEXT = ccall(dlsym(LIBLLVM, :LLVMContextCreate), Ptr{Cvoid}, ())

function llvm_type(@nospecialize T)
    boxed = Ref(false)
    type = ccall(:jl_type_to_llvm, Ptr{Cvoid}, (Any, Ptr{Cvoid}, Ref{Bool}), T, CONTEXT, boxed)
    text = ccall(dlsym(LIBLLVM, :LLVMPrintTypeToString), Cstring, (Ptr{Cvoid},), type)
    return unsafe_string(text), boxed[]
end

primitive type Bits24 24 end
primitive type Bits256 256 end
struct One{A}; a::A; end
struct Two{A,B}; a::A; b::B; end
struct Three{A,B,C}; a::A; b::B; c::C; end
mutable struct Cell{A,B}; a::A; b::B; end
mutable struct AtomicCell{A}; @atomic a::A; b::Int8; end
mutable struct Token end
struct Partial{A}
    a::Int
    b::A
    Partial{A}() where {A} = new(0)
end

vector(n, T) = NTuple{n,VecElement{T}}

const SCALARS = Any[
    Bool, Int8, UInt8, Int16, Int32, Char, Int64, UInt64, Int128, Float16, Float32, Float64,
    Ptr{Int}, Core.LLVMPtr{Int8,1}, Core.LLVMPtr{Float32,3}, Bits256,
]
const OTHERS = Any[Nothing, Missing, Tuple{}, Any, Integer, String, Symbol, Vector{Int}, Token]

function picked()
    types = Any[
        SCALARS..., OTHERS..., Bits24, Union{}, Type{Union{}}, typeof(Union{}), Type{Int},
        Core.SimpleVector, UnionAll, Union, Union{Int,Nothing}, Two, Two{Int}, ComplexF64,
        Tuple{Int}, Tuple{Int,Nothing}, Tuple{Ptr{Int},Int}, Tuple{Int,Any}, Some{Any},
        Two{Int,UInt}, Three{Int,Nothing,Int}, Two{Int8,Int128}, Three{Int8,Bits24,Int8},
        Two{Int8,Union{Int16,NTuple{3,UInt8}}}, One{Union{Nothing,Missing}},
        One{Union{Nothing,Int128}}, One{Union{Nothing,vector(8, Float32)}},
        One{Union{Nothing,Some{Any}}}, One{One{One{Any}}}, Two{Int8,vector(8, Float64)},
        VecElement{Any}, VecElement{Nothing}, VecElement{Union{Nothing,Int}},
        VecElement{Union{String,Int}}, vector(2, Bits24), vector(2, Any),
        Tuple{VecElement{Int},VecElement{UInt}}, Two{VecElement{Int},VecElement{Int}},
        NamedTuple{(:a, :b),Tuple{Int,Int}}, Partial{Any}, Partial{Int}, One{Partial{Any}},
        AtomicCell{Int}, AtomicCell{Any}, AtomicCell{Int128}, One{AtomicCell{Int}},
    ]
    for T in SCALARS, n in 1:4
        push!(types, vector(n, T))
    end
    if isdefined(Core, :Memory)
        for T in (Any, Int, Nothing, Union{Int,Nothing}, Some{Any})
            push!(types, Core.Memory{T}, Core.MemoryRef{T}, Two{Int8,Core.MemoryRef{T}})
        end
        push!(types, Core.BFloat16, vector(2, Core.BFloat16))
    end
    return types
end

function generated(count)
    rng = Xoshiro(1)
    pool = Any[SCALARS..., OTHERS..., vector(4, Float32), vector(3, Int16)]
    simple = length(pool)
    draw() = pool[rand(rng, 1:(rand(rng, Bool) ? simple : length(pool)))]
    field() = rand(rng, 1:4) == 1 ? Union{draw(),draw()} : draw()
    for _ in 1:count
        shape = rand(rng, 1:6)
        push!(pool,
            shape == 1 ? One{field()} :
            shape == 2 ? Two{field(),field()} :
            shape == 3 ? Three{field(),field(),field()} :
            shape == 4 ? Cell{field(),field()} :
            shape == 5 ? Tuple{draw(),draw(),draw()} : NTuple{rand(rng, 1:3),draw()})
    end
    return pool
end

const INDICES = IdDict{Any,Int}()
const ENTRIES = String[]

is_opaque(@nospecialize T) =
    T in (String, Symbol, Core.SimpleVector) || nameof(T) in (:Array, :GenericMemory)

function declaration(@nospecialize T)
    T === Union{} && return Any["kind" => "bottom"]
    T === Type{Union{}} && return Any["kind" => "typeofbottom"]
    isconcretetype(T) || return Any["kind" => "nonconcrete"]
    is_opaque(T) && return Any["kind" => "opaque"]
    name = string(nameof(T))
    items = Any["size" => Core.sizeof(T), "align" => Int(Base.datatype_alignment(T))]
    if isprimitivetype(T)
        push!(items, "kind" => "primitive", "role" => name, "bits" => 8 * sizeof(T))
        T <: Core.LLVMPtr && push!(items, "addrspace" => T.parameters[2])
    elseif name == "GenericMemoryRef"
        E = T.parameters[2]
        indexed = Base.isbitsunion(E) || Base.issingletontype(E)
        push!(items, "kind" => "memoryref", "indexed" => indexed)
    else
        fields = 1:fieldcount(T)
        push!(items,
            "kind" => "struct",
            "flavor" => T in (UnionAll, Union) ? "TypeOfTypes" : name,
            "mutable" => ismutabletype(T),
            "atomic" => any(i -> Base.isfieldatomic(T, i), fields),
            "fields" => Any[map(index_of, Base.uniontypes(fieldtype(T, i))) for i in fields],
            "offsets" => Any[Int(fieldoffset(T, i)) for i in fields])
    end
    return items
end

json(x::Vector) = "[" * join(Any[json(item) for item in x], ", ") * "]"
json(x::Pair) = json(x.first) * ": " * json(x.second)
json(x) = repr(x)
object(items) = "{" * json(items)[2:end-1] * "}"

function index_of(@nospecialize T)
    haskey(INDICES, T) && return INDICES[T]
    items = declaration(T)
    text, boxed = llvm_type(T)
    push!(items,
        "name" => string(T), "llvm" => text, "boxed" => boxed, "inline" => Base.allocatedinline(T))
    push!(ENTRIES, object(items))
    return INDICES[T] = length(ENTRIES) - 1
end

foreach(index_of, picked())
foreach(index_of, generated(500))

module_text = sprint(io -> code_llvm(io, identity, (Int,); dump_module=true))
setting(name) = json(String(match(Regex("target $name = \"(.*)\""), module_text)[1]))
println("""{"minor": $(VERSION.minor), "triple": $(setting("triple")),
"layout": $(setting("datalayout")), "types": [
$(join(ENTRIES, ",\n"))]}""")
