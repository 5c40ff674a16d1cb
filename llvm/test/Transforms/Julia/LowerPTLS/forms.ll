; DEFINE: %{x86} = opt -S -mtriple=x86_64-unknown-linux-gnu %s
; DEFINE: %{mac} = opt -S -mtriple=arm64-apple-darwin %s

; RUN: %{x86} -passes='jl-lower-ptls<julia=1.12;tls-offset=-8>' | FileCheck %s --check-prefix=OFFSET --implicit-check-not=julia.get
; OFFSET-LABEL: @plain(
; OFFSET-NEXT: %thread_ptr = call ptr asm "movq %fs:0, $0", "=r"()
; OFFSET-NEXT: %tls_ppgcstack = getelementptr inbounds i8, ptr %thread_ptr, i64 -8
; OFFSET-NEXT: %tls_pgcstack = load ptr, ptr %tls_ppgcstack, align 8
; OFFSET-NEXT: ret ptr %tls_pgcstack
; OFFSET-LABEL: @near_setjmp(
; OFFSET-NEXT: %tls_pgcstack = call ptr asm "movq %fs:0, $0;\0Aaddq $$-8, $0", "=r,~{dirflag},~{fpsr},~{flags}"()
; OFFSET-NEXT: %tls_pgcstack1 = load ptr, ptr %tls_pgcstack, align 8
; OFFSET-LABEL: @unused(
; OFFSET-NEXT: ret void
; OFFSET-LABEL: @parameters(ptr swiftself %s, ptr "gcstack" %marked)
; OFFSET-NEXT: ret ptr %s

; RUN: opt -S -mtriple=i686-unknown-linux-gnu -data-layout=p:32:32 %s -passes='jl-lower-ptls<julia=1.10;tls-offset=-4>' | FileCheck %s --check-prefix=I686
; I686: call ptr asm "movl %gs:0, $0", "=r"()
; I686-NEXT: getelementptr i8, ptr %thread_ptr, i32 -4
; I686-NEXT: load ptr, ptr %tls_ppgcstack, align 4
; I686: call ptr asm "movl %gs:0, $0;\0Aaddl $$-4, $0"
; I686-LABEL: @parameters(ptr swiftself %self,
; I686-NEXT: ret ptr %self

; RUN: %{x86} -passes='jl-lower-ptls<julia=1.13;imaging;tls-elf-support=yes>' | FileCheck %s --check-prefix=SLOT
; SLOT:      @jl_pgcstack_func_slot = external hidden global ptr
; SLOT-NEXT: @jl_pgcstack_key_slot = external hidden global i64
; SLOT-NEXT: @jl_tls_offset = external hidden global i64
; SLOT-LABEL: @plain(
; SLOT-NEXT: %1 = load i64, ptr @jl_tls_offset, align 8, !tbaa ![[CONST:[0-9]+]], !invariant.load
; SLOT-NEXT: %2 = icmp ne i64 %1, 0
; SLOT-NEXT: br i1 %2, label %3, label %4, !prof ![[LIKELY:[0-9]+]]
; SLOT:      %tls_ppgcstack = getelementptr inbounds i8, ptr %thread_ptr, i64 %1
; SLOT:      %5 = load ptr, ptr @jl_pgcstack_func_slot, align 8, !tbaa ![[CONST]], !invariant.load
; SLOT-NEXT: %s = call ptr %5() #[[PURE:[0-9]+]]
; SLOT:      %pgcstack = phi ptr [ %tls_pgcstack, %3 ], [ %s, %4 ]
; SLOT-NEXT: ret ptr %pgcstack
; SLOT:      %pgcstack = call ptr asm "movq %fs:0, $0;\0Aaddq $1, $0", "=&r,r,~{dirflag},~{fpsr},~{flags}"(i64 %1)
; SLOT-LABEL: @parameters(ptr swiftself %self, ptr "gcstack" %s)
; SLOT-NEXT: ret ptr %s
; SLOT: attributes #[[PURE]] = { nounwind memory(none) }
; SLOT: ![[CONST]] = !{![[TYPE:[0-9]+]], ![[TYPE]], i64 0, i64 1}
; SLOT: ![[LIKELY]] = !{!"branch_weights", i32 9, i32 1}

; RUN: %{mac} -passes='jl-lower-ptls<julia=1.14;imaging;tls-getters>' | FileCheck %s --check-prefix=MAC14
; MAC14:      load i64, ptr @jl_image_tls_offset
; MAC14-NEXT: icmp ne i64 %1, -1
; MAC14:      asm "mrs $0, tpidrro_el0\0A\09and $0, $0, #-8", "=r"()
; MAC14:      %s = call ptr %5()
; MAC14-LABEL: @near_setjmp(
; MAC14:      %thread_ptr = call ptr asm "mrs

; RUN: %{mac} -passes='jl-lower-ptls<julia=1.13;imaging;tls-elf-support=no>' | FileCheck %s --check-prefix=KEY
; RUN: %{mac} -passes='jl-lower-ptls<julia=1.15;tls-getters>' | FileCheck %s --check-prefix=KEY
; KEY-LABEL: @plain(
; KEY-NEXT: %1 = load ptr, ptr @jl_pgcstack_func_slot
; KEY-NEXT: %2 = load i64, ptr @jl_pgcstack_key_slot
; KEY-NEXT: %s = call ptr %1(i64 %2) #

; RUN: opt -S -mtriple=x86_64-w64-windows-gnu %s -passes='jl-lower-ptls<julia=1.15;tls-elf-support=no>' | FileCheck %s --check-prefixes=WINDOWS,GETTER
; RUN: opt -S -mtriple=powerpc64le-unknown-linux %s -passes='jl-lower-ptls<julia=1.12;imaging;tls-elf-support=no>' | FileCheck %s --check-prefix=GETTER
; WINDOWS:      @jl_pgcstack_func_slot = external dllimport global ptr
; WINDOWS-NEXT: @jl_pgcstack_key_slot = external dllimport global i64
; WINDOWS-NEXT: @jl_image_tls_offset = external dllimport global i64
; GETTER-LABEL: @plain(
; GETTER-NEXT: %1 = load ptr, ptr @jl_pgcstack_func_slot
; GETTER-NEXT: %s = call ptr %1() #

; RUN: %{x86} -passes='jl-lower-ptls<julia=1.13;tls-offset=-1;pgcstack-getter=0x100>' | FileCheck %s --check-prefix=ADDRESS
; ADDRESS: %s = call ptr inttoptr (i64 256 to ptr)() #
; RUN: %{mac} -passes='jl-lower-ptls<julia=1.11;tls-offset=-1;pgcstack-getter=256;pgcstack-key=7>' | FileCheck %s --check-prefix=ADDRESS-KEY
; ADDRESS-KEY: %s = call ptr inttoptr (i64 256 to ptr)(i64 7) #

; RUN: %{x86} -passes='jl-lower-ptls<julia=1.14;tls-getters>' | FileCheck %s --check-prefix=SYMBOL
; RUN: %{x86} -passes='jl-lower-ptls<julia=1.14;tls-offset=-8;tls-elf-support=no>' | FileCheck %s --check-prefix=SYMBOL
; SYMBOL: %s = call ptr @jl_get_pgcstack_resolved() #
; SYMBOL: declare void @jl_get_pgcstack_resolved()

; RUN: opt -S -mtriple=aarch64-unknown-linux %s -passes='jl-lower-ptls<julia=1.14;tls-offset=16;tls-elf-support=yes>' | FileCheck %s --check-prefix=ASM -DASM='mrs $0, tpidr_el0'
; RUN: opt -S -mtriple=armv7-unknown-linux %s -passes='jl-lower-ptls<julia=1.11;tls-offset=16>' | FileCheck %s --check-prefix=ASM -DASM='mrc p15, 0, $0, c13, c0, 3'
; RUN: opt -S -mtriple=riscv64-unknown-linux %s -passes='jl-lower-ptls<julia=1.12;tls-offset=16>' | FileCheck %s --check-prefix=ASM -DASM='mv $0, tp'
; ASM-COUNT-2: %thread_ptr = call ptr asm "[[ASM]]", "=r"()

declare ptr @julia.get_pgcstack()
declare ptr @julia.get_pgcstack_or_new()
declare i32 @setjmp(ptr) returns_twice

define ptr @plain() {
  %s = call ptr @julia.get_pgcstack()
  ret ptr %s
}

define void @near_setjmp() {
  %s = call ptr @julia.get_pgcstack()
  call void @setjmp(ptr %s)
  ret void
}

define void @unused() {
  %s = call ptr @julia.get_pgcstack_or_new()
  ret void
}

define ptr @parameters(ptr swiftself %self, ptr "gcstack" %marked) {
  %s = call ptr @julia.get_pgcstack_or_new()
  ret ptr %s
}
