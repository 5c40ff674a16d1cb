; Markers are required passes, of the kind of the manager that they stand in.

; RUN: opt %s -disable-output -passes='julia<julia=1.12>' -print-before-all 2>&1 \
; RUN:   | grep 'Dump.*Marker' | FileCheck %s
; RUN: opt %s -disable-output -passes='function(loop(BeforeLICM,AfterLICM))' \
; RUN:   -print-before=AfterLICM 2>&1 \
; RUN:   | FileCheck %s --check-prefix=ONE --implicit-check-not='IR Dump'

; ONE: IR Dump Before AfterLICMMarkerPass on loop

; CHECK:      IR Dump Before BeforeOptimizationMarkerPass on [module]
; CHECK-NEXT: IR Dump Before BeforeEarlySimplificationMarkerPass on [module]
; CHECK-NEXT: IR Dump Before AfterEarlySimplificationMarkerPass on [module]
; CHECK-NEXT: IR Dump Before BeforeEarlyOptimizationMarkerPass on [module]
; CHECK-NEXT: IR Dump Before AfterEarlyOptimizationMarkerPass on [module]
; CHECK-NEXT: IR Dump Before BeforeLoopOptimizationMarkerPass on f
; CHECK-NEXT: IR Dump Before BeforeLICMMarkerPass on loop
; CHECK-NEXT: IR Dump Before AfterLICMMarkerPass on loop
; CHECK-NEXT: IR Dump Before BeforeLoopSimplificationMarkerPass on loop
; CHECK-NEXT: IR Dump Before AfterLoopSimplificationMarkerPass on loop
; CHECK-NEXT: IR Dump Before AfterLoopOptimizationMarkerPass on f
; CHECK-NEXT: IR Dump Before BeforeScalarOptimizationMarkerPass on f
; CHECK-NEXT: IR Dump Before AfterScalarOptimizationMarkerPass on f
; CHECK-NEXT: IR Dump Before BeforeVectorizationMarkerPass on f
; CHECK-NEXT: IR Dump Before AfterVectorizationMarkerPass on f
; CHECK-NEXT: IR Dump Before BeforeIntrinsicLoweringMarkerPass on [module]
; CHECK-NEXT: IR Dump Before AfterIntrinsicLoweringMarkerPass on [module]
; CHECK-NEXT: IR Dump Before BeforeCleanupMarkerPass on [module]
; CHECK-NEXT: IR Dump Before AfterCleanupMarkerPass on [module]
; CHECK-NEXT: IR Dump Before AfterOptimizationMarkerPass on [module]

define void @f() noinline optnone {
entry:
  br label %header
header:
  br label %header
}
