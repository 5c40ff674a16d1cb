; Two calls that differ only in an operand that must be constant stay two calls.
; The declarations are as Julia writes them.
; RUN: split-file %s %t
; DEFINE: %{check} = FileCheck %s --implicit-check-not=phi --implicit-check-not=select
; RUN: cat %t/modify.ll %t/frame.ll %t/handler.ll %t/free.ll > %t/all.ll
; RUN: opt -S -O2 %t/all.ll | %{check} --check-prefixes=MODIFY,OTHERS
; RUN: opt -S -Oz %t/all.ll | %{check} --check-prefixes=MODIFY,OTHERS
; RUN: opt -S -passes='thinlto<O2>' %t/all.ll | %{check} --check-prefixes=MODIFY,OTHERS
; RUN: opt -S -passes='lto<O3>' %t/all.ll | %{check} --check-prefixes=MODIFY,OTHERS
; RUN: opt -S -passes='jl-pin-constants,function(simplifycfg<sink-common-insts>)' %t/all.ll \
; RUN:   | %{check} --check-prefixes=MODIFY,OTHERS
; RUN: opt -S -passes='julia<julia=1.13;no_lower_intrinsics>' %t/modify.ll | %{check} --check-prefix=MODIFY
; RUN: opt -S -passes='julia<julia=1.15;level=3>' %t/modify.ll | FileCheck %s --check-prefix=LOWERED

; MODIFY-LABEL: define {{.*}} @ordering(
; MODIFY-DAG:     @julia.atomicmodify.i64.p0({{.*}}, i8 2, i8 1,
; MODIFY-DAG:     @julia.atomicmodify.i64.p0({{.*}}, i8 7, i8 1,
; MODIFY-LABEL: define {{.*}} @scope(
; MODIFY-DAG:     @julia.atomicmodify.i64.p0({{.*}}, i8 7, i8 0,
; MODIFY-DAG:     @julia.atomicmodify.i64.p0({{.*}}, i8 7, i8 1,

; OTHERS-LABEL: define {{.*}} @frame(
; OTHERS-DAG:     @julia.push_gc_frame(ptr %f, i32 1)
; OTHERS-DAG:     @julia.push_gc_frame(ptr %f, i32 2)
; OTHERS-LABEL: define {{.*}} @handler(
; OTHERS-DAG:     @ijl_pop_handler(ptr %task, i32 1)
; OTHERS-DAG:     @ijl_pop_handler(ptr %task, i32 2)
;; The same code with any other callee is merged.
; OTHERS-LABEL: define {{.*}} @free_to_merge(
; OTHERS:         {{phi|select}} i

; LOWERED-DAG: atomicrmw add ptr %p, i64 1 monotonic
; LOWERED-DAG: atomicrmw add ptr %p, i64 1 seq_cst
; LOWERED-DAG: atomicrmw add ptr %p, i64 1 syncscope("singlethread") seq_cst

;; Once the handlers are lowered, their exits are ordinary calls.
; RUN: grep -v 'call.*except_enter' %t/handler.ll | opt -S -O2 | FileCheck %s --check-prefix=PLAIN
; PLAIN:     call void @ijl_pop_handler(ptr %task, i32 %
; PLAIN-NOT: nomerge

; RUN: sed 's/i8 2,/i8 %%n,/' %t/modify.ll | not opt -disable-output -passes=jl-gc-invariant-verifier 2>&1 \
; RUN:   | FileCheck %s --check-prefix=VIOLATION -DOPERAND='2 of julia.atomicmodify.i64.p0'
; RUN: sed 's/i8 0,/i8 %%n,/' %t/modify.ll | not opt -disable-output -passes=jl-gc-invariant-verifier 2>&1 \
; RUN:   | FileCheck %s --check-prefix=VIOLATION -DOPERAND='3 of julia.atomicmodify.i64.p0'
; RUN: sed 's/i32 2/i32 %%n/' %t/frame.ll | not opt -disable-output -passes=jl-gc-invariant-verifier 2>&1 \
; RUN:   | FileCheck %s --check-prefix=VIOLATION -DOPERAND='1 of julia.push_gc_frame'
; RUN: sed 's/i32 2/i32 %%n/' %t/handler.ll | not opt -disable-output -passes=jl-gc-invariant-verifier 2>&1 \
; RUN:   | FileCheck %s --check-prefix=VIOLATION -DOPERAND='1 of ijl_pop_handler'
; VIOLATION: argument [[OPERAND]] must be a constant integer

;--- modify.ll
declare { i64, i64 } @julia.atomicmodify.i64.p0(ptr, ptr, i8, i8, ...)

define internal i64 @add(i64 %old, i64 %x) {
  %new = add i64 %old, %x
  ret i64 %new
}

define void @ordering(ptr %p, i1 %c, i8 %n) {
  br i1 %c, label %a, label %b
a:
  call { i64, i64 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.i64.p0(ptr align 8 %p, ptr @add, i8 2, i8 1, i64 1)
  br label %done
b:
  call { i64, i64 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.i64.p0(ptr align 8 %p, ptr @add, i8 7, i8 1, i64 1)
  br label %done
done:
  ret void
}

define void @scope(ptr %p, i1 %c, i8 %n) {
  br i1 %c, label %a, label %b
a:
  call { i64, i64 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.i64.p0(ptr align 8 %p, ptr @add, i8 7, i8 0, i64 1)
  br label %done
b:
  call { i64, i64 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.i64.p0(ptr align 8 %p, ptr @add, i8 7, i8 1, i64 1)
  br label %done
done:
  ret void
}

;--- frame.ll
declare void @julia.push_gc_frame(ptr, i32)

define void @frame(ptr %f, i1 %c, i32 %n) {
  br i1 %c, label %a, label %b
a:
  call void @julia.push_gc_frame(ptr %f, i32 1)
  br label %done
b:
  call void @julia.push_gc_frame(ptr %f, i32 2)
  br label %done
done:
  ret void
}

;--- handler.ll
declare i32 @julia.except_enter(ptr) returns_twice
declare void @ijl_pop_handler(ptr, i32)

define void @handler(ptr %task, i1 %c, i32 %n) {
  call i32 @julia.except_enter(ptr %task)
  call i32 @julia.except_enter(ptr %task)
  br i1 %c, label %a, label %b
a:
  call void @ijl_pop_handler(ptr %task, i32 1)
  br label %done
b:
  call void @ijl_pop_handler(ptr %task, i32 2)
  br label %done
done:
  ret void
}

;--- free.ll
declare void @other(ptr, i32)

define void @free_to_merge(ptr %p, i1 %c) {
  br i1 %c, label %a, label %b
a:
  call void @other(ptr %p, i32 1)
  br label %done
b:
  call void @other(ptr %p, i32 5)
  br label %done
done:
  ret void
}
