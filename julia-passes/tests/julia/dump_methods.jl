# Writes the unoptimized IR of COUNT methods of Base and the standard library to DIRECTORY, in
# files of bitcode with BATCH each. They are drawn from the concrete specializations that Julia was
# built with.
#
#   julia dump_methods.jl DIRECTORY COUNT SEED BATCH
using Dates, LinearAlgebra, Markdown, Printf, REPL, Random, Serialization, TOML

include("unoptimized.jl")

# Up to Julia 1.11, each function and each family of callable types has a table of its own.
function method_tables()
    modules, tables = Base.loaded_modules_array(), Core.MethodTable[]
    for parent in modules, name in names(parent; all=true)
        !Base.isdeprecated(parent, name) && isdefined(parent, name) || continue
        value = Base.unwrap_unionall(getglobal(parent, name))
        if value isa Module && !(value in modules)
            push!(modules, value)
        elseif value isa DataType && isdefined(value.name, :mt)
            push!(tables, value.name.mt)
        end
    end
    return unique!(tables)
end

function all_methods()
    found = Method[]
    if isdefined(Core, :methodtable)
        Base.visit(method -> push!(found, method), Core.methodtable)
    else
        for table in method_tables()
            Base.visit(method -> push!(found, method), table)
        end
    end
    return unique!(found)
end

function all_specializations()
    found = Core.MethodInstance[]
    for method in all_methods()
        Base.moduleroot(method.module) !== Main && isdefined(method, :source) || continue
        for instance in Base.specializations(method)
            if isdefined(instance, :cache) && Base.isdispatchtuple(instance.specTypes)
                push!(found, instance)
            end
        end
    end
    return found
end

function main(directory, count, seed, batch_size)
    pool = shuffle!(Xoshiro(seed), all_specializations())
    count <= length(pool) || error("there are only $(length(pool)) specializations")
    for (number, batch) in enumerate(Iterators.partition(pool[1:count], batch_size))
        path = joinpath(directory, string(number; pad=4) * ".bc")
        write_linked(path, String[unoptimized_ir(instance) for instance in batch])
    end
end

main(ARGS[1], parse.(Int, ARGS[2:4])...)
