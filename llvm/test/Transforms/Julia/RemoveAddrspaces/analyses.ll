; The analyses of a function whose type changes are dropped. Other functions
; keep those of their CFG.
; RUN: opt -disable-output -debug-pass-manager %s 2>&1 \
; RUN:   -passes='function(require<domtree>,require<memoryssa>),jl-remove-addrspaces,function(verify<domtree>,verify<memoryssa>)' \
; RUN:   | FileCheck %s

; CHECK:     Running pass: {{.*}}RemoveJuliaAddrspacesPass
; CHECK:     Clearing all analysis results for: new_type
; CHECK:     Invalidating analysis: MemorySSAAnalysis on new_body
; CHECK:     Running analysis: DominatorTreeAnalysis on new_type
; CHECK-NOT: Running analysis: DominatorTreeAnalysis on new_body
; CHECK:     Running analysis: MemorySSAAnalysis on new_body

define void @new_type(ptr addrspace(10) %p) {
  store i8 0, ptr addrspace(10) %p
  ret void
}

define void @new_body(ptr %p) {
  %t = addrspacecast ptr %p to ptr addrspace(10)
  call void @new_type(ptr addrspace(10) %t)
  ret void
}
