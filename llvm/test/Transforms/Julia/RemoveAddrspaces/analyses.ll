; The analyses of a function that is replaced go with it. Other functions keep
; those of their CFG.
; RUN: opt -disable-output -debug-pass-manager %s 2>&1 \
; RUN:   -passes='function(require<domtree>,require<memoryssa>),jl-remove-addrspaces,function(verify<domtree>,verify<memoryssa>)' \
; RUN:   | FileCheck %s

; CHECK:     Running pass: {{.*}}RemoveJuliaAddrspacesPass
; CHECK:     Clearing all analysis results for: replaced
; CHECK:     Invalidating analysis: MemorySSAAnalysis on retyped
; CHECK:     Running analysis: DominatorTreeAnalysis on replaced
; CHECK-NOT: Running analysis: DominatorTreeAnalysis on retyped
; CHECK:     Running analysis: MemorySSAAnalysis on retyped

define void @replaced(ptr addrspace(10) %p) {
  store i8 0, ptr addrspace(10) %p
  ret void
}

define void @retyped(ptr %p) {
  %t = addrspacecast ptr %p to ptr addrspace(10)
  call void @replaced(ptr addrspace(10) %t)
  ret void
}
