; Julia aligns i128 to 8 up to 1.11 and to 16 from 1.12; NVPTX to 16, AMDGPU to 8.
; RUN: opt -S %nvptx -passes='jl-device-layout<julia=1.11>' %s | FileCheck %s --check-prefixes=CHECK,MOVED -D#AT=8 -D#SIZE=24
; RUN: opt -S %amdgpu -passes='jl-device-layout<julia=1.12>' %s | FileCheck %s --check-prefixes=CHECK,MOVED -D#AT=16 -D#SIZE=32
; RUN: opt -S %nvptx -passes='jl-device-layout<julia=1.12>' %s | FileCheck %s --check-prefixes=CHECK,SAME
; RUN: opt -S %amdgpu -passes='jl-device-layout<julia=1.10>' %s | FileCheck %s --check-prefixes=CHECK,SAME
; RUN: not opt -S %nvptx -passes=jl-device-layout %s 2>&1 | FileCheck %s --check-prefix=ASK

; ASK: they differ in 128-bit integers aligned to 16 bytes; give the version
; CHECK: target datalayout = "{{.*}}-ni:10:11:12:13"

%pair = type { i64, i128 }

; MOVED: @table = addrspace(1) constant <{ i64, {{(\[8 x i8\], )?}}i128 }> <{ i64 1, {{.*}}i128 2 }>, align [[#AT]]
; MOVED: @second = addrspace(1) constant ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @table, i64 [[#AT]])
; SAME: @table = addrspace(1) constant %pair
@table = addrspace(1) constant %pair { i64 1, i128 2 }
@second = addrspace(1) constant ptr addrspace(1) getelementptr (%pair, ptr addrspace(1) @table, i32 0, i32 1)

; CHECK-LABEL: @address(
; MOVED: [[SCALED:%.*]] = mul nsw i64 %i, [[#SIZE]]
; MOVED: [[OFFSET:%.*]] = add nsw i64 [[SCALED]], [[#AT]]
; MOVED: %field = getelementptr inbounds i8, ptr addrspace(11) %p, i64 [[OFFSET]]
; SAME: %field = getelementptr inbounds %pair
; CHECK: %same = getelementptr { i128, i128 }
define void @address(ptr addrspace(11) %p, i64 %i) {
  %field = getelementptr inbounds %pair, ptr addrspace(11) %p, i64 %i, i32 1
  %same = getelementptr { i128, i128 }, ptr addrspace(11) %p, i64 0, i32 1
  ret void
}

; CHECK-LABEL: @whole(
; MOVED-SAME: ptr sret([[[#SIZE]] x i8]) align 8 %out
; MOVED: %buffer = alloca [[[#SIZE]] x i8], align 8
; MOVED: load i64, ptr
; MOVED: [[FROM:%.*]] = getelementptr inbounds i8, ptr %in, i64 [[#AT]]
; MOVED: load i128, ptr [[FROM]], align 8
; MOVED: [[TO:%.*]] = getelementptr inbounds i8, ptr %out, i64 [[#AT]]
; MOVED: store i128 %{{.*}}, ptr [[TO]], align 8
; SAME: store %pair %value
define void @whole(ptr sret(%pair) align 8 %out, ptr %in) {
  %buffer = alloca %pair, align 8, addrspace(5)
  %value = load %pair, ptr %in, align 8
  store %pair %value, ptr %out, align 8
  ret void
}
