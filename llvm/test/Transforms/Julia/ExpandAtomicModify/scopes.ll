; RUN: opt -S -passes='jl-expand-atomic-modify<julia=1.13>' %s | FileCheck %s

; A scope's number is not sign-extended. These fences get the numbers 2 to 128.
define void @scopes() {
  fence syncscope("2") acquire fence syncscope("3") acquire fence syncscope("4") acquire
  fence syncscope("5") acquire fence syncscope("6") acquire fence syncscope("7") acquire
  fence syncscope("8") acquire fence syncscope("9") acquire fence syncscope("10") acquire
  fence syncscope("11") acquire fence syncscope("12") acquire fence syncscope("13") acquire
  fence syncscope("14") acquire fence syncscope("15") acquire fence syncscope("16") acquire
  fence syncscope("17") acquire fence syncscope("18") acquire fence syncscope("19") acquire
  fence syncscope("20") acquire fence syncscope("21") acquire fence syncscope("22") acquire
  fence syncscope("23") acquire fence syncscope("24") acquire fence syncscope("25") acquire
  fence syncscope("26") acquire fence syncscope("27") acquire fence syncscope("28") acquire
  fence syncscope("29") acquire fence syncscope("30") acquire fence syncscope("31") acquire
  fence syncscope("32") acquire fence syncscope("33") acquire fence syncscope("34") acquire
  fence syncscope("35") acquire fence syncscope("36") acquire fence syncscope("37") acquire
  fence syncscope("38") acquire fence syncscope("39") acquire fence syncscope("40") acquire
  fence syncscope("41") acquire fence syncscope("42") acquire fence syncscope("43") acquire
  fence syncscope("44") acquire fence syncscope("45") acquire fence syncscope("46") acquire
  fence syncscope("47") acquire fence syncscope("48") acquire fence syncscope("49") acquire
  fence syncscope("50") acquire fence syncscope("51") acquire fence syncscope("52") acquire
  fence syncscope("53") acquire fence syncscope("54") acquire fence syncscope("55") acquire
  fence syncscope("56") acquire fence syncscope("57") acquire fence syncscope("58") acquire
  fence syncscope("59") acquire fence syncscope("60") acquire fence syncscope("61") acquire
  fence syncscope("62") acquire fence syncscope("63") acquire fence syncscope("64") acquire
  fence syncscope("65") acquire fence syncscope("66") acquire fence syncscope("67") acquire
  fence syncscope("68") acquire fence syncscope("69") acquire fence syncscope("70") acquire
  fence syncscope("71") acquire fence syncscope("72") acquire fence syncscope("73") acquire
  fence syncscope("74") acquire fence syncscope("75") acquire fence syncscope("76") acquire
  fence syncscope("77") acquire fence syncscope("78") acquire fence syncscope("79") acquire
  fence syncscope("80") acquire fence syncscope("81") acquire fence syncscope("82") acquire
  fence syncscope("83") acquire fence syncscope("84") acquire fence syncscope("85") acquire
  fence syncscope("86") acquire fence syncscope("87") acquire fence syncscope("88") acquire
  fence syncscope("89") acquire fence syncscope("90") acquire fence syncscope("91") acquire
  fence syncscope("92") acquire fence syncscope("93") acquire fence syncscope("94") acquire
  fence syncscope("95") acquire fence syncscope("96") acquire fence syncscope("97") acquire
  fence syncscope("98") acquire fence syncscope("99") acquire fence syncscope("100") acquire
  fence syncscope("101") acquire fence syncscope("102") acquire fence syncscope("103") acquire
  fence syncscope("104") acquire fence syncscope("105") acquire fence syncscope("106") acquire
  fence syncscope("107") acquire fence syncscope("108") acquire fence syncscope("109") acquire
  fence syncscope("110") acquire fence syncscope("111") acquire fence syncscope("112") acquire
  fence syncscope("113") acquire fence syncscope("114") acquire fence syncscope("115") acquire
  fence syncscope("116") acquire fence syncscope("117") acquire fence syncscope("118") acquire
  fence syncscope("119") acquire fence syncscope("120") acquire fence syncscope("121") acquire
  fence syncscope("122") acquire fence syncscope("123") acquire fence syncscope("124") acquire
  fence syncscope("125") acquire fence syncscope("126") acquire fence syncscope("127") acquire
  fence syncscope("128") acquire
  ret void
}

declare { i32, i32 } @julia.atomicmodify.any(ptr, ptr, i8, i8, ...)

define i32 @add(i32 %x, i32 %y) {
  %z = add i32 %x, %y
  ret i32 %z
}
; CHECK-LABEL: @use_add(
; CHECK-NEXT: atomicrmw add ptr %p, i32 %v syncscope("128") seq_cst
define i32 @use_add(ptr %p, i32 %v) {
  %r = call { i32, i32 } (ptr, ptr, i8, i8, ...) @julia.atomicmodify.any(ptr align 4 %p, ptr @add, i8 7, i8 -128, i32 %v)
  %old = extractvalue { i32, i32 } %r, 0
  ret i32 %old
}
