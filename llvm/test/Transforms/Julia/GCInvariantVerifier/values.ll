; DEFINE: %{verify} = not opt -disable-output %s 2>&1
; RUN: %{verify} -passes='jl-gc-invariant-verifier<julia=1.11>' | FileCheck %s
; RUN: %{verify} -passes='jl-gc-invariant-verifier<julia=1.10;strong>' | FileCheck %s --check-prefixes=CHECK,STRONG
; RUN: %{verify} -passes='jl-gc-invariant-verifier<julia=1.12;no-strong>' | FileCheck %s --check-prefixes=CHECK,VECTOR
; RUN: %{verify} -passes='jl-gc-invariant-verifier<julia=1.12;strong>' | FileCheck %s --check-prefixes=CHECK,STRONG,VECTOR,BOTH

; RUN: %{verify} -passes='jl-gc-invariant-verifier<weak>' | FileCheck %s --check-prefix=OPTION
; OPTION: unknown option 'weak'
; RUN: %{verify} -passes='jl-gc-invariant-verifier<gc-barrier=exact>' | FileCheck %s --check-prefix=BARRIER
; BARRIER: gc-barrier must be one of {{.*}}, not 'exact'

@object = external addrspace(10) global i8

define ptr addrspace(10) @legal(ptr %p, ptr addrspace(11) %d, ptr addrspace(13) %l) {
  %t = load ptr addrspace(10), ptr addrspace(11) %d
  %data = load ptr addrspace(13), ptr addrspace(10) %t
  store ptr addrspace(13) %data, ptr addrspace(13) %l
  %struct = load { ptr addrspace(11) }, ptr %p
  store { ptr addrspace(11) } %struct, ptr %p
  store ptr addrspacecast (ptr addrspace(10) @object to ptr), ptr %p
  %address = ptrtoint ptr %p to i64
  %stack = inttoptr i64 %address to ptr addrspace(5)
  %field = getelementptr i8, ptr addrspace(11) %d, i64 8
  ret ptr addrspace(10) %t
}

; CHECK: error: GC invariants are violated in function scalars
define <2 x ptr addrspace(13)> @scalars(ptr %p, ptr addrspace(10) %t, ptr addrspace(11) %d, ptr addrspace(12) %c, <vscale x 2 x ptr addrspace(10)> %s) noinline optnone {
; CHECK-NEXT: Illegal load of gc relevant value
; CHECK-NEXT: {{^	  }}%both = load ptr addrspace(11), ptr addrspace(12) %c
; CHECK-NEXT: Illegal load of callee rooted value
; CHECK-NEXT: %both =
  %both = load ptr addrspace(11), ptr addrspace(12) %c
; CHECK-NEXT: Illegal store of decayed value
; CHECK-NEXT: store ptr addrspace(12) %c
; CHECK-NEXT: Illegal store to callee rooted value
; CHECK-NEXT: store ptr addrspace(12) %c
  store ptr addrspace(12) %c, ptr addrspace(12) %c
; CHECK-NEXT: Illegal store of decayed value
; CHECK-NEXT: %swap =
  %swap = atomicrmw xchg ptr %p, ptr addrspace(11) %d monotonic
; CHECK-NEXT: Illegal store to callee rooted value
; CHECK-NEXT: %add =
  %add = atomicrmw add ptr addrspace(12) %c, i8 1 monotonic
; CHECK-NEXT: Illegal store of decayed value
; CHECK-NEXT: %exchange =
; CHECK-NEXT: Illegal store to callee rooted value
; CHECK-NEXT: %exchange =
  %exchange = cmpxchg ptr addrspace(12) %c, ptr addrspace(11) null, ptr addrspace(11) %d monotonic monotonic
; STRONG-NEXT: GC tracked values may not appear in GEP expressions. You may have to decay the value first
; STRONG-NEXT: %field =
  %field = getelementptr i8, ptr addrspace(10) %t, i64 8
; CHECK-NEXT: Illegal ptrtoint
; CHECK-NEXT: %ints =
  %ints = ptrtoint <vscale x 2 x ptr addrspace(10)> %s to <vscale x 2 x i64>
; CHECK-NEXT: Illegal inttoptr
; CHECK-NEXT: %pointers =
  %pointers = inttoptr <vscale x 2 x i64> %ints to <vscale x 2 x ptr addrspace(13)>

; VECTOR-NEXT: Illegal load of gc relevant value
; VECTOR-NEXT: %fixed =
  %fixed = load <2 x ptr addrspace(11)>, ptr %p
; VECTOR-NEXT: Illegal store of decayed value
; VECTOR-NEXT: store <vscale
  store <vscale x 2 x ptr addrspace(12)> zeroinitializer, ptr %p
; BOTH-NEXT: GC tracked values may not appear in GEP expressions.
; BOTH-NEXT: %fields =
  %fields = getelementptr i8, <vscale x 2 x ptr addrspace(10)> %s, i64 8
; VECTOR-NEXT: Only gc tracked values may be directly returned
; VECTOR-NEXT: ret <2 x
  ret <2 x ptr addrspace(13)> zeroinitializer

dead:
; CHECK-NEXT: Illegal ptrtoint
; CHECK-NEXT: %1 = ptrtoint
; CHECK-NOT: {{^[A-Z]}}
  ptrtoint ptr addrspace(11) %d to i64
  unreachable
}
