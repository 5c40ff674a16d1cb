; RUN: llvm-downgrade --to=7 %s | FileCheck %s --check-prefixes=CHECK,V7
; RUN: llvm-downgrade --to=3.2 %s | FileCheck %s --check-prefixes=CHECK,V32

%node = type { ptr, float }
%0 = type { %node }

; CHECK: %node = type { i8*, float }
; CHECK: %0 = type { %node }
; CHECK: @list = global %node { i8* bitcast (%node* @list to i8*), float 1.500000e+00 }
@list = global %node { ptr @list, float 1.5 }
; V7: @field = global i8* bitcast (float* getelementptr inbounds (%node, %node* @list, i32 0, i32 1) to i8*)
; V32: @field = global i8* bitcast (float* getelementptr inbounds (%node* @list, i32 0, i32 1) to i8*)
@field = global ptr getelementptr inbounds (%node, ptr @list, i32 0, i32 1)
; CHECK: @__unnamed = internal global %0 undef
@0 = internal global %0 poison
; V7: @llvm.global_ctors = appending global [1 x { i32, void ()*, i8* }] [{ i32, void ()*, i8* } { i32 1, void ()* @start, i8* null }]
; V32: @llvm.global_ctors = appending global [1 x { i32, void ()* }] [{ i32, void ()* } { i32 1, void ()* @start }]
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @start, ptr null }]
; V7: @other = weak alias void (), void ()* @start
; V32: @other = alias weak void ()* @start
@other = weak alias void (), ptr @start

declare void @takes(ptr byval(%node) align 8, ...)
declare ptr @makes()
declare i32 @personality(...)

define void @start() {
  ret void
}

; A parameter is typed by its first access, and one cast serves all others.
; CHECK-LABEL: define float @accesses(float addrspace(1)* %p)
; CHECK:      [[INT:%t[0-9]+]] = bitcast float addrspace(1)* %p to i32 addrspace(1)*
; V7-NEXT:    %v = load float, float addrspace(1)* %p, align 4
; V32-NEXT:   %v = load float addrspace(1)* %p, align 4
; CHECK-NEXT: store i32 1, i32 addrspace(1)* [[INT]]
; CHECK-NEXT: store volatile i32 2, i32 addrspace(1)* [[INT]]
define float @accesses(ptr addrspace(1) %p) {
  %v = load float, ptr addrspace(1) %p
  store i32 1, ptr addrspace(1) %p
  store volatile i32 2, ptr addrspace(1) %p
  ret float %v
}

; CHECK-LABEL: define void @calls(i8* %f)
; CHECK:      [[F:%t[0-9]+]] = bitcast i8* %f to void (i8*)*
; CHECK-NEXT: call void [[F]](i8* bitcast (%node* @list to i8*))
; V7-NEXT:    call void (%node*, ...) @takes(%node* byval align 8 @list, i32 1)
; V32-NEXT:   call void (%node*, ...)* @takes(%node* byval align 8 @list, i32 1)
; CHECK-NEXT: call i32 bitcast (void ()* @start to i32 (i32)*)(i32 1)
define void @calls(ptr %f) {
  call void %f(ptr @list)
  call void (ptr, ...) @takes(ptr byval(%node) align 8 @list, i32 1)
  call i32 @start(i32 1)
  ret void
}

; The result of an invoke is cast on its edge.
; CHECK-LABEL: define i32 @merges(i1 %c)
; V7-SAME:    personality i8* bitcast (i32 (...)* @personality to i8*)
; CHECK:      %made = invoke i8* @makes() to label %[[EDGE:t[0-9]+]] unwind label %pad
; CHECK:      [[EDGE]]:
; CHECK-NEXT: [[CAST:%t[0-9]+]] = bitcast i8* %made to i32*
; CHECK:      %p = phi i32* [ [[CAST]], %[[EDGE]] ], [ bitcast (%node* @list to i32*), %entry ]
; V7:         landingpad { i8*, i32 } cleanup
; V32:        landingpad { i8*, i32 } personality i8* bitcast (i32 (...)* @personality to i8*) cleanup
define i32 @merges(i1 %c) personality ptr @personality {
entry:
  br i1 %c, label %try, label %join
try:
  %made = invoke ptr @makes() to label %join unwind label %pad
join:
  %p = phi ptr [ %made, %try ], [ @list, %entry ]
  %v = load i32, ptr %p
  ret i32 %v
pad:
  %caught = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %caught
}
