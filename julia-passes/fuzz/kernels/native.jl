# Under --compile=min Julia interprets every function but one with a `ccall`, and what that one calls.

"Has Julia compile this function, which pays if it runs often with the same types."
macro native(definition)
    # A foreign call that does nothing.
    pushfirst!(definition.args[2].args, :(@ccall abs(0::Cint)::Cint))
    return esc(definition)
end

@native joined(pieces::Vector{Any}, separator::String="") = join(convert(Vector{String}, pieces), separator)
