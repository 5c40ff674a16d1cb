; SPIR-V takes a throw only with this hook. The tests learn of it from the message that it prints.
define void @gpu_signal_exception() {
  ret void
}
