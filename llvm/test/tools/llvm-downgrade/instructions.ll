; RUN: llvm-downgrade --to=7 %s | FileCheck %s --check-prefixes=CHECK,V7
; RUN: llvm-downgrade --to=3.2 %s | FileCheck %s --check-prefixes=CHECK,V32

; CHECK: @numbers = global { float, double, x86_fp80, fp128, i16, <2 x i8> } { float 0x7FF4000000000000, double 0x3FD5555555555555, x86_fp80 0xK3FFF8000000000000001, fp128 0xL00000000000000013FFF000000000000, i16 16256, <2 x i8> <i8 -3, i8 -3> }
@numbers = global { float, double, x86_fp80, fp128, bfloat, <2 x i8> } { float 0x7FF4000000000000, double 0x3FD5555555555555, x86_fp80 0xK3FFF8000000000000001, fp128 0xL00000000000000013FFF000000000000, bfloat 1.0, <2 x i8> splat (i8 -3) }

; CHECK-LABEL: @flags(
; CHECK:      %or = or i32 %x, undef
; CHECK-NEXT: %add = add nuw nsw i32 %x, 1
; CHECK-NEXT: %zext = zext i32 %x to i64
; CHECK-NEXT: %trunc = trunc i32 %x to i8
; CHECK-NEXT: %gep = getelementptr inbounds {{(i8, )?}}i8* %p, i32 %x
; V7-NEXT:    %neg = fsub nnan contract float -0.000000e+00, %y
; V32-NEXT:   %neg = fsub float -0.000000e+00, %y
; CHECK-NEXT: %select = select i1 %c, float %y, float %neg
define void @flags(i32 %x, float %y, ptr %p, i1 %c) {
  %or = or disjoint i32 %x, poison
  %add = add nuw nsw i32 %x, 1
  %zext = zext nneg i32 %x to i64
  %trunc = trunc nuw i32 %x to i8
  %gep = getelementptr inbounds nuw i8, ptr %p, i32 %x
  %neg = fneg nnan contract float %y
  %select = select fast i1 %c, float %y, float %neg
  ret void
}

; Only a flip of the sign bit is right for a NaN.
; CHECK-LABEL: @negate(
; CHECK: xor i64 %{{.*}}, -9223372036854775808
define double @negate(double %x) {
  %neg = fneg double %x
  ret double %neg
}

; CHECK-LABEL: @packed(
; CHECK: store i8 5, i8* %p
define void @packed(ptr %p) {
  store <4 x i1> <i1 1, i1 poison, i1 1, i1 0>, ptr %p
  ret void
}

; CHECK-LABEL: define void @freezes(
; CHECK:      store volatile i32 %any, i32* [[SLOT:%t[0-9]+]]
; CHECK-NEXT: %a = load volatile {{.*}}[[SLOT]]
; CHECK-NEXT: call void @use(i32 %a, i32 %defined, i32 0)
declare void @use(i32, i32, i32)
define void @freezes(i32 %any, i32 noundef %defined) {
  %a = freeze i32 %any
  %b = freeze i32 %defined
  %c = freeze i32 poison
  call void @use(i32 %a, i32 %b, i32 %c)
  ret void
}

; CHECK-LABEL: @exchange(
; V7:       %pair = cmpxchg weak i32* %p, i32 0, i32 1 syncscope("singlethread") acq_rel acquire{{$}}
; V32:      [[OLD:%t[0-9]+]] = cmpxchg i32* %p, i32 0, i32 1 singlethread acq_rel{{$}}
; V32-NEXT: [[SAME:%t[0-9]+]] = icmp eq i32 0, [[OLD]]
; V32-NEXT: [[HALF:%t[0-9]+]] = insertvalue { i32, i1 } undef, i32 [[OLD]], 0
; V32-NEXT: %pair = insertvalue { i32, i1 } [[HALF]], i1 [[SAME]], 1
; CHECK:    atomicrmw add i32* %p, i32 1 release{{$}}
; CHECK:    atomic.loop:
; CHECK:    fadd float
; CHECK:    cmpxchg volatile i32* %p, {{.*}} seq_cst
define void @exchange(ptr %p) {
  %pair = cmpxchg weak ptr %p, i32 0, i32 1 syncscope("singlethread") release acquire
  atomicrmw add ptr %p, i32 1 syncscope("unheard-of") release
  atomicrmw volatile fadd ptr %p, float 1.0 seq_cst
  ret void
}

; CHECK-LABEL: @intrinsics(
; V7:         call void @llvm.lifetime.start.p0i8(i64 {{.*}}, i8* %slot)
; V32:        call void @llvm.lifetime.start(i64 {{.*}}, i8* %slot)
; V7-NEXT:    call void @llvm.memcpy.p0i8.p1i8.i64(i8* align 4 %slot, i8 addrspace(1)* align 2 %q, i64 8, i1 false)
; V32-NEXT:   call void @llvm.memcpy.p0i8.p1i8.i64(i8* %slot, i8 addrspace(1)* %q, i64 8, i32 2, i1 false)
; CHECK-NEXT: call void @llvm.va_end(i8* %slot)
; CHECK-NEXT: %power = call float @llvm.powi.f32(float %x, i32 3)
; CHECK-NEXT: %tan = call float @tanf(float %x)
; CHECK-NEXT: ret i64 8
define i64 @intrinsics(ptr addrspace(1) %q, float %x) {
  %slot = alloca i8, i32 8
  call void @llvm.lifetime.start.p0(i64 8, ptr %slot)
  call void @llvm.memcpy.inline.p0.p1.i64(ptr align 4 %slot, ptr addrspace(1) align 2 %q, i64 8, i1 false)
  call void @llvm.assume(i1 true) ["align"(ptr %slot, i64 4)]
  call void @llvm.va_end.p0(ptr %slot)
  %power = call float @llvm.powi.f32.i32(float %x, i32 3)
  %tan = call float @llvm.tan.f32(float %x)
  %size = call i64 @llvm.objectsize.i64.p0(ptr %slot, i1 false, i1 true, i1 false)
  ret i64 %size
}

; CHECK-LABEL: @unreachable(
; CHECK-NOT:  %self
define void @unreachable() {
  ret void
dead:
  %self = call i32 @llvm.ssa.copy.i32(i32 %self)
  br label %dead
}
