# Describes the constants of a module, which its IR shows only as addresses, in `!julia.objects`.
# This file needs nothing but Base, so that capture.jl can include it.

address_of(@nospecialize(object)) = @ccall jl_value_ptr(object::Any)::UInt
object_at(address::UInt) = unsafe_pointer_to_objref(Ptr{Cvoid}(address))

"The word before an object: the address of its type, or for some types a small number."
tag_at(address::UInt) = unsafe_load(Ptr{UInt}(address), 0) & ~UInt(15)

"Every small tag is below this."
const SMALL_TAG_LIMIT = 1024

const RUNTIME_NAMES = IdDict{Any,String}(nothing => "nothing", true => "true", false => "false", () => "emptytuple",
                                        DivideError() => "diverror_exception", UndefRefError() => "undefref_exception")

# Base never writes to these arrays.
const FIXED_TABLES = Base.IdSet{Any}(
    getfield(Base, name) for name in (:powers_of_ten, :_fact_table64, :_fact_table128, :base36digits, :base62digits)
    if isdefined(Base, name) && getfield(Base, name) isa Vector)

"The constants around `kernel` that are not plain bits, by their addresses. Its literals have an empty name."
function named_constants(kernel::Core.MethodInstance)
    method = kernel.def
    # A function among the arguments is often the user's, in a kernel that is not.
    modules = Module[method.module, Main, (parentmodule(T) for T in kernel.specTypes.parameters if T <: Function)...]
    found = Dict{UInt,Symbol}()
    for mod in setdiff(modules, (Base, Core)), name in names(mod; all=true)
        isconst(mod, name) && isdefined(mod, name) && !Base.isdeprecated(mod, name) || continue
        object = getfield(mod, name)
        isbits(object) || object isa Union{Type,Module} || get!(found, address_of(object), name)
    end
    isdefined(method, :roots) && foreach(root -> get!(found, address_of(root), Symbol()), method.roots)
    return found
end

mutable struct Description
    const kernel::Core.MethodInstance
    const entries::Vector{String}
    const seen::Set{UInt}
    # Nothing unless the code asks for the fields of types.
    const layouts::Union{Nothing,Vector{String}}
    names::Union{Nothing,Dict{UInt,Symbol}}
end

function constant_names(description::Description)
    description.names === nothing && (description.names = named_constants(description.kernel))
    return description.names
end

function quoted(bytes::AbstractVector{UInt8})
    text = IOBuffer()
    for byte in bytes
        is_plain = 0x20 <= byte < 0x7f && byte != UInt8('"') && byte != UInt8('\\')
        is_plain ? write(text, byte) : print(text, '\\', string(byte; base=16, pad=2))
    end
    return "!\"$(String(take!(text)))\""
end

bytes_at(address::UInt, size::Int) = quoted(unsafe_wrap(Array, Ptr{UInt8}(address), size))

function add_entry!(description::Description, address::UInt, kind::String, name::String, tag::UInt, contents::String)
    push!(description.entries, "!{i64 $address, !\"$kind\", $(quoted(codeunits(name))), i64 $tag, $contents}")
end

"Adds the offset of each address in a `type` at `start`, and whether that is of an object."
function add_addresses!(found::Vector{Pair{Int,Bool}}, type::DataType, start::Int)
    type <: Ptr && start % 8 == 0 && push!(found, start => false)
    for index in 1:fieldcount(type)
        field, offset = fieldtype(type, index), start + Int(fieldoffset(type, index))
        if !Base.allocatedinline(field)
            push!(found, offset => true)
        elseif field isa DataType
            add_addresses!(found, field, offset)
        end
    end
    return found
end

"The size of `object` without the elements that may follow it."
function header_size(@nospecialize(object))
    object isa Array && return VERSION < v"1.11-" ? 40 : 16 + 8ndims(object)
    object isa DenseVector && ismutable(object) && parentmodule(typeof(object)) === Core && return 16
    return object isa Union{Symbol,String,Module,Core.SimpleVector} ? 8 : Core.sizeof(typeof(object))
end

"The bytes of `object` and the offsets of the addresses in them. Describes what those point to."
function contents!(description::Description, @nospecialize(object), address::UInt)
    object isa String && return bytes_at(address, sizeof(Int) + sizeof(object) + 1)
    addresses = add_addresses!(Pair{Int,Bool}[], typeof(object), 0)
    if object isa DenseVector && ismutable(object)
        data = UInt(pointer(object))
        data in description.seen || add_entry!(description, data, "value", "", UInt(0), bytes_at(data, sizeof(object)))
        push!(description.seen, data)
        # Julia 1.10's array has no fields. Its first word points to the data.
        isempty(addresses) && push!(addresses, 0 => false)
    end
    for (offset, is_object) in addresses
        target = unsafe_load(Ptr{UInt}(address + offset))
        is_object && target != 0 && describe!(description, target, ismutable(object))
    end
    return join([bytes_at(address, header_size(object)); ["i64 $offset" for (offset, _) in addresses]], ", ")
end

has_layout(@nospecialize(type)) =
    isconcretetype(type) && !ismutabletype(type) && 0 < fieldcount(type) <= 256 &&
    all(field -> field isa DataType || !Base.allocatedinline(field), fieldtypes(type))

tag_of(type::DataType) = isprimitivetype(type) && isbitstype(type) ? tag_at(address_of(@ccall jl_new_bits(
    type::Any, zeros(UInt8, sizeof(type))::Ptr{UInt8})::Any)) : address_of(type)

"Describes the fields of `type`. Gives as much of its contents as `fieldtype` reads."
function layout!(description::Description, type::DataType)
    numbers = UInt[address_of(type)]
    for (index, field) in enumerate(fieldtypes(type))
        if !Base.allocatedinline(field)
            push!(numbers, fieldoffset(type, index), 8, 0)
        elseif Base.issingletontype(field)
            describe!(description, address_of(field.instance))
            push!(numbers, fieldoffset(type, index), 0, address_of(field.instance))
        else
            push!(numbers, fieldoffset(type, index), sizeof(field), tag_of(field))
        end
        describe!(description, address_of(field))
    end
    push!(description.layouts, "!{$(join(("i64 $number" for number in numbers), ", "))}")

    list, offset = address_of(type.types), Int(fieldoffset(DataType, Base.fieldindex(DataType, :types)))
    offsets = ["i64 $(8index)" for index in 1:fieldcount(type)]
    list in description.seen || add_entry!(description, list, "value", "", tag_at(list),
                                           join([bytes_at(list, 8 + 8fieldcount(type)); offsets], ", "))
    push!(description.seen, list)
    return "$(bytes_at(address_of(type), offset + 8)), i64 $offset"
end

# Printing a type searches whole modules for an alias, and kernels share most of their types.
const TYPE_NAMES = IdDict{Any,String}()
const TYPE_NAMES_LOCK = ReentrantLock()

function type_name(@nospecialize(type))
    type isa DataType && isempty(type.parameters) && return "$(parentmodule(type)).$(nameof(type))"
    return @lock TYPE_NAMES_LOCK get!(() -> sprint(show, type; context=:module => Main), TYPE_NAMES, type)
end

function kind_and_name(description::Description, @nospecialize(object), address::UInt)
    object isa Type && return "type", type_name(object)
    object isa Symbol && return "symbol", String(object)
    object isa Function && return "function", String(nameof(object))
    haskey(RUNTIME_NAMES, object) && return "runtime", RUNTIME_NAMES[object]
    if object isa Core.Binding
        (; mod, name) = object.globalref
        return isdefined(mod, name) ? "variable" : "undefined", "$mod.$name"
    end
    is_named = ismutable(object) && !(object isa Union{String,Module,Core.MethodInstance,Core.CodeInstance})
    return "value", is_named ? String(get(constant_names(description), address, Symbol())) : ""
end

function describe!(description::Description, address::UInt, is_in_table::Bool=false)
    address in description.seen && return
    push!(description.seen, address)
    object, tag = object_at(address), tag_at(address)
    is_fixed = is_in_table || object isa String || object in FIXED_TABLES || !(ismutable(object) || object isa Type)
    contents = is_fixed ? contents!(description, object, address) :
               description.layouts !== nothing && has_layout(object) ? layout!(description, object) :
               "i64 $(header_size(object))"
    add_entry!(description, address, kind_and_name(description, object, address)..., tag, contents)
    if tag >= SMALL_TAG_LIMIT
        describe!(description, tag)
    elseif !(tag in description.seen)
        push!(description.seen, tag)
        add_entry!(description, tag, "type", type_name(typeof(object)), UInt(0), "i64 0")
    end
    return
end

"The addresses in the text `ir` that are certainly those of objects."
function object_addresses(description::Description, ir::String)
    number(found) = parse(UInt, found[1])
    VERSION >= v"1.11-" && return map(number, eachmatch(r"inttoptr \(i64 (\d+) to ptr\)[^\n]*!julia.constgv", ir))
    # Julia 1.10 writes them into the code, where only their types tell them from other pointers.
    addresses = UInt[]
    for found in eachmatch(r"inttoptr \(i64 (\d{5,}) to ((?:[^()]|\(\d+\))*)\)( to (?:[^()]|\(\d+\))* addrspace\(1[012]\)\*\))?", ir)
        address, type = number(found), found[2]
        if type == "{}*" || found[3] !== nothing ||
           (type == "{} addrspace(10)**" && tag_at(address) == address_of(Core.Binding)) ||
           (!endswith(type, ")*") && haskey(constant_names(description), address))
            push!(addresses, address)
        end
    end
    return addresses
end

"The functions of the runtime that Julia 1.10 calls by their addresses, and that the library knows by name."
native_functions() = @static VERSION >= v"1.11-" ? () : (
    "ijl_rethrow" => cglobal(:jl_rethrow), "ijl_rethrow_other" => cglobal(:jl_rethrow_other),
    "ijl_get_field_offset" => cglobal(:jl_get_field_offset), "ijl_new_array" => cglobal(:jl_new_array),
    "ijl_alloc_array_1d" => cglobal(:jl_alloc_array_1d), "ijl_alloc_array_2d" => cglobal(:jl_alloc_array_2d),
    "ijl_alloc_array_3d" => cglobal(:jl_alloc_array_3d))

"The runtime's table from small tags to types. A tag is its own offset."
function describe_small_types!(description::Description)
    table = UInt(cglobal(:jl_small_typeof))
    tags = filter(tag -> unsafe_load(Ptr{UInt}(table + tag)) != 0, 0:16:SMALL_TAG_LIMIT-1)
    foreach(tag -> describe!(description, unsafe_load(Ptr{UInt}(table + tag))), tags)
    contents = join([bytes_at(table, last(tags) + 8); ["i64 $tag" for tag in tags]], ", ")
    add_entry!(description, table, "runtime", "small_typeof", UInt(0), contents)
end

function print_list(io::IO, name::String, nodes::Vector{String}, first::Int)
    println(io, "!$name = !{", join(("!$(first + index)" for index in eachindex(nodes)), ", "), "}")
    foreach(((index, node),) -> println(io, "!$(first + index) = $node"), enumerate(nodes))
end

"""
The metadata to append to the module that this process has just generated for `kernel`. `ir` has at least its
variables and declarations, and on Julia 1.10 its code too.
"""
function describe_objects(ir::String, kernel::Core.MethodInstance)
    # From Julia 1.13 the addresses may be missing. A type must not get one here and another from the library.
    occursin(r"(?:global|constant) ptr(?: null)?,[^\n]*!julia.constgv", ir) && return ""
    natives = [(name, UInt(address)) for (name, address) in native_functions() if occursin(string(UInt(address)), ir)]
    asks_for_fields = any(contains(r"get_nth_field|get_field_offset"), [ir; first.(natives)])
    description = Description(kernel, String[], Set{UInt}(), asks_for_fields ? String[] : nothing, nothing)
    for (name, address) in natives
        add_entry!(description, address, "native", name, UInt(0), "i64 0")
    end
    occursin("small_typeof", ir) && describe_small_types!(description)
    # The library makes boxes, and has its own names for the runtime's singletons.
    always = Any[Float16, Float32, Float64, keys(RUNTIME_NAMES)...]
    for address in [object_addresses(description, ir); address_of.(always)]
        describe!(description, address)
    end
    return sprint() do io
        # No module has this much metadata of its own.
        print_list(io, "julia.objects", description.entries, 10^9)
        asks_for_fields && print_list(io, "julia.layouts", description.layouts, 2 * 10^9)
    end
end
