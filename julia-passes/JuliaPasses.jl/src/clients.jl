# The switch that sends the kernels of CUDA.jl and AMDGPU.jl through the library. The extensions do the work.

const CLIENT_EXTENSIONS = (:JuliaPassesCUDACoreExt, :JuliaPassesAMDGPUExt)
const ENABLED = Ref(false)

loaded_clients() = Module[found for found in Base.get_extension.(Ref(@__MODULE__), CLIENT_EXTENSIONS) if found !== nothing]

"""
    enable()

From now on, CUDA.jl and AMDGPU.jl compile their kernels with libLLVMGPU: those of `@cuda` and `@roc`, of
broadcasts and reductions, and of KernelAbstractions.jl. Load them first. Throws, and changes nothing, if
there is no such client, if the version of one is not known to work, or if the library cannot be loaded.
"""
function enable()
    clients = loaded_clients()
    isempty(clients) && error("JuliaPasses.enable() needs CUDA.jl 6.2 or 6.3, or AMDGPU.jl 2.7, to be loaded first")
    for client in clients, (package, known) in client.VERSIONS
        is_known(package, known) || error(
            "JuliaPasses does not know $package $(pkgversion(package)), only ",
            join(("$(version.major).$(version.minor)" for version in known), " and "), "; nothing has changed")
    end
    library()
    ENABLED[] = true
    foreach(client -> Base.invokelatest(client.switch), clients)
    return
end

"""
    disable()

Undoes [`enable`](@ref). The kernels of both compilers stay cached, each for its own side.
"""
function disable()
    ENABLED[] || return
    ENABLED[] = false
    foreach(client -> is_known(client) && Base.invokelatest(client.switch), loaded_clients())
    return
end

"""
    isenabled() -> Bool

Whether [`enable`](@ref) is in effect.
"""
isenabled() = ENABLED[]

is_known(package::Module, known) = Base.thisminor(pkgversion(package)) in known
is_known(client::Module) = all(((package, known),) -> is_known(package, known), client.VERSIONS)
