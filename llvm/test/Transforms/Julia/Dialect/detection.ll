; What each construct tells about the version of an unmarked module. A line that
; starts with a tag is one clue, which sed switches on. With tls-getters,
; jl-lower-ptls names the versions that remain: it refuses those up to 1.13, and
; cannot choose between any others.
; DEFINE: %{options} =
; DEFINE: %{is} = not opt -disable-output -passes='jl-lower-ptls<tls-getters>' %{options} 2>&1 | FileCheck %s
; CHECK: error: {{.*(, not|cannot tell which of Julia)}} [[RANGE]]{{( wrote|$)}}

;narrow target datalayout = "p:32:32"

define ptr @f(ptr addrspace(10) %x) {
  %s = call ptr @julia.get_pgcstack()

; Handlers.
; RUN: sed 's/^;enter0 //' %s | %{is} -DRANGE='1.10'
;enter0 call i32 @julia.except_enter()
; RUN: sed 's/^;enter1 //' %s | %{is} -DRANGE='1.11'
;enter1 call i32 @julia.except_enter(ptr %s)
; RUN: sed 's/^;enter2 //' %s | %{is} -DRANGE='1.12'
;enter2 call { i32, ptr } @julia.except_enter(ptr %s)
; RUN: sed 's/^;pop1 //' %s | %{is} -DRANGE='1.10'
;pop1 call void @ijl_pop_handler(i32 1)
; RUN: sed 's/^;pop2 //' %s | %{is} -DRANGE='1.11 to 1.15'
;pop2 call void @ijl_pop_handler(ptr %s, i32 1)
; RUN: sed 's/^;handler //' %s | %{is} -DRANGE='1.13 to 1.15'
;handler call void @ijl_enter_handler(ptr %s, ptr %s)

; Allocations.
; RUN: sed 's/^;bytes //' %s | %{is} -DRANGE='1.10'
;bytes call ptr addrspace(10) @julia.gc_alloc_bytes(ptr %s, i64 8)
; RUN: sed 's/^;aligned //' %s | %{is} -DRANGE='1.10'
;aligned call ptr addrspace(10) @julia.gc_alloc_obj(ptr %s, i64 8, ptr addrspace(10) %x)
; RUN: sed 's/^;pool //' %s | %{is} -DRANGE='1.10'
;pool call ptr addrspace(10) @ijl_gc_pool_alloc(ptr %s, i32 0, i32 8)
; RUN: sed 's/^;instrumented //' %s | %{is} -DRANGE='1.11'
;instrumented call ptr addrspace(10) @ijl_gc_pool_alloc_instrumented(ptr %s, i32 0, i32 8, i64 0)
; RUN: sed 's/^;big //' %s | %{is} -DRANGE='1.11'
;big call ptr addrspace(10) @ijl_gc_big_alloc_instrumented(ptr %s, i64 4096, i64 0)
; RUN: sed 's/^;small //' %s | %{is} -DRANGE='1.12 to 1.15'
;small call ptr addrspace(10) @ijl_gc_small_alloc(ptr %s, i32 0, i32 8, i64 0)
; RUN: sed 's/^;memory //' %s | %{is} -DRANGE='1.14 to 1.15'
;memory call ptr addrspace(10) @julia.gc_alloc_memory(ptr %s, i64 8, ptr addrspace(10) %x, i64 1, i1 true)

; Other intrinsics.
; RUN: sed 's/^;loaded //' %s | %{is} -DRANGE='1.11 to 1.15'
;loaded call ptr addrspace(13) @julia.gc_loaded(ptr addrspace(10) %x, ptr %s)
; RUN: sed 's/^;call3 //' %s | %{is} -DRANGE='1.11 to 1.15'
;call3 call ptr addrspace(10) @julia.call3(ptr %s, ptr addrspace(11) null)
; RUN: sed 's/^;modify //' %s | %{is} -DRANGE='1.13 to 1.15'
;modify call { i8, i8 } @julia.atomicmodify.i8.p0(ptr %s, ptr %s, i8 2, i8 1)
; RUN: sed 's/^;barrier //' %s | %{is} -DRANGE='1.10 to 1.13'
;barrier call void @julia.write_barrier(ptr addrspace(10) %x)
; RUN: sed 's/^;object //' %s | %{is} -DRANGE='1.14 to 1.15'
;object call void @julia.object_write_barrier(ptr addrspace(10) %x)
; RUN: sed 's/^;slot //' %s | %{is} -DRANGE='1.14 to 1.15'
;slot call void @julia.field_write_barrier.p13(ptr addrspace(10) %x, ptr addrspace(13) poison, ptr addrspace(10) %x)
; RUN: sed 's/^;point //' %s | %{is} -DRANGE='1.14 to 1.15'
;point call i32 @julia.cancellation_point()
; RUN: sed 's/^;blackbox //' %s | %{is} -DRANGE='1.14 to 1.15'
;blackbox call ptr addrspace(10) @julia.blackbox(ptr addrspace(10) %x)
; RUN: sed 's/^;supports //' %s | %{is} -DRANGE='1.14 to 1.15'
;supports call i1 @julia.cpu.supports.avx()

; The address of the task.
; RUN: sed 's/^;words //' %s | %{is} -DRANGE='1.10 to 1.11'
;words getelementptr inbounds ptr, ptr %s, i64 -14
; RUN: sed 's/^;task152 //' %s | %{is} -DRANGE='1.12 to 1.13'
;task152 getelementptr inbounds i8, ptr %s, i32 -152
; RUN: sed 's/^;task192 //' %s | %{is} -DRANGE='1.14 to 1.15'
;task192 getelementptr inbounds i8, ptr %s, i32 -192
; RUN: sed 's/^;task160 //' %s | %{is} -DRANGE='1.12 to 1.15'
;task160 getelementptr inbounds i8, ptr %s, i32 -160
; The offsets are those of 64-bit builds.
; RUN: sed -e 's/^;task152 //' -e 's/^;narrow //' %s | %{is} -DRANGE='1.12 to 1.15'

; Bundles.
; RUN: sed 's/^;bare //' %s | %{is} -DRANGE='1.12'
;bare call void %s() [ "gc-transition"() ]
; RUN: sed 's/^;thread //' %s | %{is} -DRANGE='1.13 to 1.15'
;thread call void %s() [ "gc-transition"(ptr %s) ]
; RUN: sed 's/^;zeroing //' %s | %{is} -DRANGE='1.13 to 1.15'
;zeroing call void %s() [ "julia.gc_alloc_zeroinit"(i64 0, i64 8) ]

; Alias information.
; RUN: sed 's/^;arraylen //' %s | %{is} -DRANGE='1.10'
;arraylen load i8, ptr %s, !tbaa !{!{!"jtbaa_arraylen", !0, i64 0}, !{!"jtbaa_arraylen", !0, i64 0}, i64 0}
; RUN: sed 's/^;arrayflags //' %s | %{is} -DRANGE='1.10'
;arrayflags load i8, ptr %s, !tbaa !{!{!"jtbaa_arrayflags", !0, i64 0}, !{!"jtbaa_arrayflags", !0, i64 0}, i64 0}
; RUN: sed 's/^;arrayoffset //' %s | %{is} -DRANGE='1.10'
;arrayoffset load i8, ptr %s, !tbaa !{!{!"jtbaa_arrayoffset", !0, i64 0}, !{!"jtbaa_arrayoffset", !0, i64 0}, i64 0}
; RUN: sed 's/^;memoryptr //' %s | %{is} -DRANGE='1.11 to 1.15'
;memoryptr load i8, ptr %s, !tbaa !{!{!"jtbaa_memoryptr", !0, i64 0}, !{!"jtbaa_memoryptr", !0, i64 0}, i64 0}
; RUN: sed 's/^;field //' %s | %{is} -DRANGE='1.14 to 1.15'
;field load i8, ptr %s, !tbaa !{!{!"jtbaa_field", !0, i64 0}, !{!"jtbaa_field", !0, i64 0}, i64 0}
; RUN: sed 's/^;data //' %s | %{is} -DRANGE='1.10 to 1.13'
;data load i8, ptr %s, !alias.scope !{!{!"jnoalias_data", !1}}
; RUN: sed 's/^;stack //' %s | %{is} -DRANGE='1.10 to 1.13'
;stack load i8, ptr %s, !alias.scope !{!{!"jnoalias_stack", !1}}
; RUN: sed 's/^;const //' %s | %{is} -DRANGE='1.10 to 1.13'
;const load i8, ptr %s, !noalias !{!{!"jnoalias_const", !1}}
; RUN: sed 's/^;typemd //' %s | %{is} -DRANGE='1.10 to 1.13'
;typemd load i8, ptr %s, !noalias !{!{!"jnoalias_typemd", !1}}
; RUN: sed 's/^;mutdata //' %s | %{is} -DRANGE='1.14 to 1.15'
;mutdata load i8, ptr %s, !alias.scope !{!{!"jnoalias_mutdata", !1}}
; RUN: sed 's/^;mutconstdata //' %s | %{is} -DRANGE='1.14 to 1.15'
;mutconstdata load i8, ptr %s, !alias.scope !{!{!"jnoalias_mutconstdata", !1}}
; RUN: sed 's/^;immutdata //' %s | %{is} -DRANGE='1.14 to 1.15'
;immutdata load i8, ptr %s, !noalias !{!{!"jnoalias_immutdata", !1}}
; RUN: sed 's/^;memorybuf //' %s | %{is} -DRANGE='1.14 to 1.15'
;memorybuf load i8, ptr %s, !noalias !{!{!"jnoalias_memorybuf", !1}}

  ret ptr %s
}

; Attributes and module flags.
; RUN: sed 's/^;fsig //' %s | %{is} -DRANGE='1.11 to 1.15'
;fsig define void @julia_g() "julia.fsig"="g()" { ret void }
; RUN: sed 's/^;self //' %s | %{is} -DRANGE='1.10 to 1.12'
;self define swiftcc void @julia_g(ptr swiftself %s) { ret void }
; RUN: sed 's/^;gcstack //' %s | %{is} -DRANGE='1.13 to 1.15'
;gcstack define swiftcc void @julia_g(ptr swiftself "gcstack" %s) { ret void }
; RUN: sed 's/^;roots //' %s | %{is} -DRANGE='1.13 to 1.15'
;roots define void @julia_g(ptr "julia.return_roots"="1" %r) { ret void }
; RUN: sed 's/^;level //' %s | %{is} -DRANGE='1.10 to 1.11'
;level !llvm.module.flags = !{!2}
; RUN: sed 's/^;argument //' %s | %{is} -DRANGE='1.13 to 1.15'
;argument define void @g(ptr %p) { call void %p(ptr "julia.return_roots"="1" %p) ret void }

; The task may also be computed from a parameter.
; RUN: sed 's/^;parameter //' %s | %{is} -DRANGE=1.13
;parameter define void @g(ptr "gcstack" %s) { getelementptr inbounds i8, ptr %s, i32 -152 ret void }

; Neither declarations without a call nor a foreign swiftself function count.
; RUN: cat %s | %{is} -DRANGE='1.10 to 1.15'
define swiftcc void @foreign(ptr swiftself %s) {
  ret void
}

; jl-lower-exc-handlers calls ijl_enter_handler too, and leaves this behind.
; RUN: sed -e 's/^;handler //' -e 's/^;lowered //' %s | %{is} -DRANGE='1.10 to 1.15'
;lowered declare i32 @julia.except_enter(ptr)

; Clues are intersected. If they contradict each other, nothing is known.
; RUN: sed -e 's/^;level //' -e 's/^;loaded //' %s | %{is} -DRANGE=1.11
; RUN: sed -e 's/^;gcstack //' -e 's/^;data //' %s | %{is} -DRANGE=1.13
; RUN: sed -e 's/^;pool //' -e 's/^;object //' %s | %{is} -DRANGE='1.10 to 1.15'

; A stated version wins, from a module flag or the command line.
; RUN: sed -e 's/^;marked //' -e 's/^;object //' %s | %{is} -DRANGE=1.11
;marked !llvm.module.flags = !{!3}
; REDEFINE: %{options} = -julia-version=1.12
; RUN: sed 's/^;object //' %s | %{is} -DRANGE=1.12

;enter0 declare i32 @julia.except_enter()
;enter1 declare i32 @julia.except_enter(ptr)
;enter2 declare { i32, ptr } @julia.except_enter(ptr)
;pop1 declare void @ijl_pop_handler(i32)
;pop2 declare void @ijl_pop_handler(ptr, i32)
declare ptr @julia.get_pgcstack()
declare void @ijl_enter_handler(ptr, ptr)
declare ptr addrspace(10) @julia.gc_alloc_bytes(ptr, i64)
declare ptr addrspace(10) @julia.gc_alloc_obj(ptr, i64, ptr addrspace(10)) allockind("alloc,uninitialized,aligned")
declare ptr addrspace(10) @julia.gc_alloc_memory(ptr, i64, ptr addrspace(10), i64, i1)
declare ptr addrspace(10) @ijl_gc_pool_alloc(ptr, i32, i32)
declare ptr addrspace(10) @ijl_gc_pool_alloc_instrumented(ptr, i32, i32, i64)
declare ptr addrspace(10) @ijl_gc_big_alloc_instrumented(ptr, i64, i64)
declare ptr addrspace(10) @ijl_gc_small_alloc(ptr, i32, i32, i64)
declare ptr addrspace(13) @julia.gc_loaded(ptr addrspace(10), ptr)
declare ptr addrspace(10) @julia.call3(ptr, ptr addrspace(11))
declare { i8, i8 } @julia.atomicmodify.i8.p0(ptr, ptr, i8, i8)
declare void @julia.write_barrier(ptr addrspace(10))
declare void @julia.object_write_barrier(ptr addrspace(10))
declare void @julia.field_write_barrier.p13(ptr addrspace(10), ptr addrspace(13), ptr addrspace(10))
declare i32 @julia.cancellation_point()
declare ptr addrspace(10) @julia.blackbox(ptr addrspace(10))
declare i1 @julia.cpu.supports.avx()

!0 = !{!"jtbaa"}
!1 = !{!"jnoalias"}
!2 = !{i32 2, !"julia.debug_level", i32 1}
!3 = !{i32 1, !"julia.version", !"1.11"}
