//===- TestSupport.h - What the tests of the C API share --------*- C++ -*-===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef LLVM_UNITTESTS_JULIACOMPILER_TESTSUPPORT_H
#define LLVM_UNITTESTS_JULIACOMPILER_TESTSUPPORT_H

#include "llvm-c/Transforms/Julia.h"
#include "gtest/gtest.h"
#include <memory>
#include <string>

namespace llvm::julia {

using Buffer =
    std::unique_ptr<LLVMOpaqueMemoryBuffer, void (*)(LLVMMemoryBufferRef)>;

inline Buffer makeBuffer(const std::string &Content) {
  return {LLVMCreateMemoryBufferWithMemoryRangeCopy(Content.data(),
                                                    Content.size(), "input"),
          LLVMDisposeMemoryBuffer};
}

inline std::string takeContent(LLVMMemoryBufferRef Owned) {
  std::string Content(LLVMGetBufferStart(Owned), LLVMGetBufferSize(Owned));
  LLVMDisposeMemoryBuffer(Owned);
  return Content;
}

inline std::string takeMessage(char *Owned) {
  std::string Text = Owned;
  LLVMDisposeMessage(Owned);
  return Text;
}

/// Empty for success.
inline std::string takeError(LLVMErrorRef Owned) {
  if (!Owned)
    return "";
  char *Message = LLVMGetErrorMessage(Owned);
  std::string Text = std::string("error: ") + Message;
  LLVMDisposeErrorMessage(Message);
  return Text;
}

} // namespace llvm::julia

#define EXPECT_HAS(Text, Part)                                                 \
  EXPECT_PRED_FORMAT2(testing::IsSubstring, Part, Text)
#define EXPECT_LACKS(Text, Part)                                               \
  EXPECT_PRED_FORMAT2(testing::IsNotSubstring, Part, Text)

#endif // LLVM_UNITTESTS_JULIACOMPILER_TESTSUPPORT_H
