// RUN: %julia_opt %s --split-input-file --verify-diagnostics --pass-pipeline='builtin.module(julia-lower)'

// expected-error @below {{in k: the body of missing (j_missing_2) is missing}}
module attributes {llvm.target_triple = "nvptx64-nvidia-cuda"} {
  llvm.func @julia.get_pgcstack() -> !llvm.ptr
  llvm.func @j_missing_2()
  llvm.func @julia_k_1() {
    %stack = llvm.call @julia.get_pgcstack() : () -> !llvm.ptr
    llvm.call @j_missing_2() : () -> ()
    llvm.return
  }
}

// -----

// expected-warning @below {{the kernel k throws on every path}}
module attributes {llvm.target_triple = "nvptx64-nvidia-cuda"} {
  llvm.func @julia.get_pgcstack() -> !llvm.ptr
  llvm.func @j_error_2() attributes {passthrough = ["noreturn"]}
  llvm.func @julia_k_1() {
    %stack = llvm.call @julia.get_pgcstack() : () -> !llvm.ptr
    llvm.call @j_error_2() : () -> ()
    llvm.unreachable
  }
}

// -----

// expected-error @below {{unknown intrinsic llvm.julia.novel}}
module attributes {llvm.target_triple = "nvptx64-nvidia-cuda"} {
  llvm.func @julia.get_pgcstack() -> !llvm.ptr
  llvm.func @julia_k_1() {
    %stack = llvm.call @julia.get_pgcstack() : () -> !llvm.ptr
    llvm.call_intrinsic "llvm.julia.novel"() : () -> ()
    llvm.return
  }
}

// -----

// expected-error @below {{Julia's IR is lowered for one target}}
gpu.module @both [#nvvm.target<chip = "sm_90">, #rocdl.target<chip = "gfx90a">] {
  llvm.func @julia.get_pgcstack() -> !llvm.ptr
  llvm.func @julia_k_1() {
    %stack = llvm.call @julia.get_pgcstack() : () -> !llvm.ptr
    llvm.return
  }
}

// -----

// Another module may have several.
gpu.module @not_julia [#nvvm.target<chip = "sm_90">, #rocdl.target<chip = "gfx90a">] {
  llvm.func @k() {
    llvm.return
  }
}

// -----

// Another module may also be only partly converted.
gpu.module @partly {
  llvm.func @k(%x : i32) -> i32 {
    %y = arith.addi %x, %x : i32
    llvm.return %y : i32
  }
}
