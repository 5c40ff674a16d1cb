; RUN: llvm-downgrade --to=7 %s | FileCheck %s --check-prefixes=CHECK,V7 --match-full-lines
; RUN: llvm-downgrade --to=3.2 %s | FileCheck %s --check-prefixes=CHECK,V32 --match-full-lines

; CHECK: declare void @pure() nounwind readnone
declare void @pure() nounwind willreturn nofree nosync memory(none)

; An old optimizer would delete a call of this if it knew all.
; CHECK: declare void @may_not_return() readonly
declare void @may_not_return() nounwind memory(read)

; V7: declare void @fills(i8*) argmemonly writeonly
; V32: declare void @fills(i8*)
declare void @fills(ptr) memory(argmem: write)

; V7: declare void @hidden_state(i8*) inaccessiblemem_or_argmemonly
; V32: declare void @hidden_state(i8*)
declare void @hidden_state(ptr) memory(argmem: read, inaccessiblemem: readwrite)

; V7: declare zeroext i8 @values(i8* nonnull align 8, i8* nocapture, i8* readonly)
; V32: declare zeroext i8 @values(i8*, i8* nocapture, i8*)
declare zeroext range(i8 0, 2) i8 @values(ptr noundef nonnull align 8, ptr nocapture nonnull align 8, ptr readonly)

; V7: declare void @strings() cold uwtable "no-frame-pointer-elim"="true" "target-cpu"="haswell"
; V32: declare void @strings() uwtable
declare void @strings() cold uwtable(sync) "frame-pointer"="all" "target-cpu"="haswell" "tune-cpu"="generic"

; CHECK: define void @freestanding(i32* sret %result) {
; V7: call void @pure() nobuiltin
; V32: call void @pure()
define void @freestanding(ptr sret(i32) %result) "no-builtins" {
  call void @pure()
  ret void
}
