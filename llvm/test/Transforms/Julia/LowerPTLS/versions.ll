; The same options give another form for another Julia.
; DEFINE: %{jit} = opt -S %s -passes='jl-lower-ptls<tls-offset=-8;tls-elf-support=yes>'
; DEFINE: %{x86} = -mtriple=x86_64-unknown-linux-gnu

; RUN: %{jit} %{x86} -julia-version=1.10 | FileCheck %s --check-prefixes=PLAIN,V10
; RUN: %{jit} %{x86} -julia-version=1.11 | FileCheck %s --check-prefixes=PLAIN,V11
; RUN: %{jit} %{x86} -julia-version=1.14 | FileCheck %s --check-prefix=FIXED --implicit-check-not=key_slot
; RUN: %{jit} %{x86} -julia-version=1.15 | FileCheck %s --check-prefix=SLOTS
; PLAIN: getelementptr i8, ptr %thread_ptr, i64 -8
; V10:   @parameter(ptr swiftself %self)
; V11:   @parameter(ptr swiftself %s)
; FIXED: getelementptr inbounds i8, ptr %thread_ptr, i64 -8
; The JIT leaves a variable that exists as it is.
; SLOTS:      @jl_pgcstack_func_slot = external protected global ptr
; SLOTS-NEXT: @jl_pgcstack_key_slot = external global i64
; SLOTS-NEXT: @jl_image_tls_offset = external global i64
; SLOTS:      %[[OFFSET:[0-9]+]] = load i64, ptr @jl_image_tls_offset
; SLOTS-NEXT: icmp ne i64 %[[OFFSET]], -1
; SLOTS:      getelementptr inbounds i8, ptr %thread_ptr, i64 %[[OFFSET]]

; From 1.14 on, Darwin has a thread pointer on AArch64 and only there.
; RUN: %{jit} -mtriple=arm64-apple-darwin -julia-version=1.13 | FileCheck %s --check-prefix=ASM -DASM='mrs $0, tpidr_el0'
; RUN: %{jit} -mtriple=arm64-apple-darwin -julia-version=1.14 | FileCheck %s --check-prefix=ASM -DASM='mrs $0, tpidrro_el0'
; RUN: %{jit} -mtriple=x86_64-apple-darwin -julia-version=1.13 | FileCheck %s --check-prefix=ASM -DASM='movq %fs:0'
; RUN: %{jit} -mtriple=x86_64-apple-darwin -julia-version=1.14 | FileCheck %s --check-prefix=SYMBOL
; ASM:    %thread_ptr = call ptr asm "[[ASM]]
; SYMBOL: %s = call ptr @jl_get_pgcstack_resolved()

; RUN: not %{jit} -mtriple=riscv64-unknown-linux -julia-version=1.11 2>&1 | FileCheck %s --check-prefix=RISCV
; RISCV: error: cannot read the thread pointer on 'riscv64-unknown-linux'

; Only 1.14 asks for ELF support in the JIT, and it ignores a getter's address.
; RUN: opt -S %s %{x86} -passes='jl-lower-ptls<julia=1.13;tls-offset=-8;tls-elf-support=no>' | FileCheck %s --check-prefix=FIXED
; RUN: opt -S %s %{x86} -passes='jl-lower-ptls<julia=1.14;tls-offset=-1;pgcstack-getter=256>' | FileCheck %s --check-prefix=SYMBOL

; tls-getters is refused before 1.14 even without a getter, and has no effect on
; an image before 1.15.
; RUN: not opt -S /dev/null -passes='jl-lower-ptls<julia=1.13;tls-getters>' 2>&1 | FileCheck %s --check-prefix=REFUSED
; DEFINE: %{image} = opt -S %s %{x86} -passes='jl-lower-ptls<imaging;tls-getters;tls-elf-support=yes>'
; RUN: %{image} -julia-version=1.14 | FileCheck %s --check-prefix=ASM -DASM='movq %fs:0'
; RUN: %{image} -julia-version=1.15 | FileCheck %s --check-prefix=GETTER --implicit-check-not=thread_ptr
; REFUSED: error: the option tls-getters is for Julia 1.14 to 1.15, not 1.13
; GETTER:      %[[GETTER:[0-9]+]] = load ptr, ptr @jl_pgcstack_func_slot
; GETTER-NEXT: %s = call ptr %[[GETTER]]()

@jl_pgcstack_func_slot = external protected global ptr

define ptr @plain() {
  %s = call ptr @julia.get_pgcstack()
  ret ptr %s
}

define ptr @parameter(ptr swiftself %self) {
  %s = call ptr @julia.get_pgcstack()
  ret ptr %s
}

declare ptr @julia.get_pgcstack()
