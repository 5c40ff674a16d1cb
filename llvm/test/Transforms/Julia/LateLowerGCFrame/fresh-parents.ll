; From Julia 1.14 on barriers stay calls, unless they are needless.
; RUN: opt -passes='jl-late-lower-gc-frame<julia=1.14;task-ptls=0;tls-safepoint=0;tls-gc-state=0;gc-barrier=field-precise>' -S %s | FileCheck %s --implicit-check-not='call {{.*}}_barrier'
; RUN: opt -passes='jl-late-lower-gc-frame<julia=1.14;task-ptls=0;tls-safepoint=0;tls-gc-state=0;gc-barrier=snapshot>' -S %s | FileCheck %s --check-prefix=SNAPSHOT
; RUN: opt -passes='jl-late-lower-gc-frame<julia=1.15;task-ptls=0;tls-safepoint=0;tls-gc-state=0;gc-barrier=snapshot-field-precise>' -S %s | FileCheck %s --check-prefix=SNAPSHOT

; SNAPSHOT-COUNT-7: call {{.*}}_barrier

declare ptr @julia.get_pgcstack()
declare ptr addrspace(10) @make()
declare void @safepoint()
; Uses its arguments without being a safepoint.
declare void @use(...) memory(read)
declare ptr addrspace(10) @julia.gc_alloc_obj(ptr, i64, ptr addrspace(10))
declare void @julia.object_write_barrier(ptr addrspace(10), ...)
declare void @julia.field_write_barrier.p11(ptr addrspace(10), ptr addrspace(11), ptr addrspace(10), ...)

; CHECK-LABEL: @f(
; CHECK: call {{.*}}_barrier(ptr addrspace(10) %a, ptr addrspace(10) %second)
; CHECK: call {{.*}}_barrier(ptr addrspace(10) %b, ptr addrspace(10) %joined)
; CHECK: call {{.*}}_barrier(ptr addrspace(10) %c, ptr addrspace(10) %transition)
; CHECK: call {{.*}}_barrier(ptr addrspace(10) %d, ptr addrspace(10) %x)
define void @f(ptr addrspace(10) %x, ptr addrspace(10) %second, ptr addrspace(10) %joined, ptr addrspace(10) %transition, ptr addrspace(11) %slot, i1 %cond) {
  %stack = call ptr @julia.get_pgcstack()
  call void (ptr addrspace(10), ptr addrspace(11), ptr addrspace(10), ...) @julia.field_write_barrier.p11(ptr addrspace(10) %x, ptr addrspace(11) %slot, ptr addrspace(10) null)
  %a = call ptr addrspace(10) @julia.gc_alloc_obj(ptr %stack, i64 8, ptr addrspace(10) %x)
  br label %loop
loop:
  call void (ptr addrspace(10), ...) @julia.object_write_barrier(ptr addrspace(10) %a, ptr addrspace(10) %x)
  br i1 %cond, label %loop, label %after
after:
  %b = call ptr addrspace(10) @julia.gc_alloc_obj(ptr %stack, i64 8, ptr addrspace(10) %x)
  call void (ptr addrspace(10), ptr addrspace(11), ptr addrspace(10), ...) @julia.field_write_barrier.p11(ptr addrspace(10) %b, ptr addrspace(11) %slot, ptr addrspace(10) %x)
  call void (ptr addrspace(10), ...) @julia.object_write_barrier(ptr addrspace(10) %a, ptr addrspace(10) %second)
  br i1 %cond, label %then, label %join
then:
  call void @safepoint()
  br label %join
join:
  call void (ptr addrspace(10), ...) @julia.object_write_barrier(ptr addrspace(10) %b, ptr addrspace(10) %joined)
  %c = call ptr addrspace(10) @julia.gc_alloc_obj(ptr %stack, i64 8, ptr addrspace(10) %x)
  call void (...) @use() [ "gc-transition"(ptr %stack) ]
  call void (ptr addrspace(10), ...) @julia.object_write_barrier(ptr addrspace(10) %c, ptr addrspace(10) %transition)
  ret void
dead:
  %d = call ptr addrspace(10) @julia.gc_alloc_obj(ptr %stack, i64 8, ptr addrspace(10) %x)
  call void (ptr addrspace(10), ...) @julia.object_write_barrier(ptr addrspace(10) %d, ptr addrspace(10) %x)
  br label %loop
}
