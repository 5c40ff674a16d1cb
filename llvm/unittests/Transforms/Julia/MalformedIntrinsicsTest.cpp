//===- MalformedIntrinsicsTest.cpp - Every misuse of every intrinsic ------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Derives a well-formed call from each row of Intrinsics.def, breaks it in
/// each way, and gives the result to each row of JuliaPassRegistry.def.
///
//===----------------------------------------------------------------------===//

#include "RunPass.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/LLVMCompat.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/JuliaPasses.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Julia/Features.h"
#include "llvm/Transforms/Julia/Intrinsics.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace llvm::julia;

namespace {
struct Row {
  const char *Id;
  IntrinsicKind Kind;
  StringRef Shape;
};

struct Operand {
  StringRef Type;
  /// The letters of a shape that it fits.
  StringRef Letters;
  StringRef Value;
};

/// The result, then the arguments.
using Signature = SmallVector<const Operand *, 8>;

struct Case {
  /// From the fault that most passes must report to the one that fewest must.
  enum Kind { Call, Declaration, Operand, Elsewhere } Fault;
  std::string IR;
};

class MalformedIntrinsic : public testing::TestWithParam<Row> {
protected:
  void SetUp() override;
  std::string getName() const;
  std::string getModule(const Signature &Declared, const Twine &Body,
                        const Twine &Globals = "") const;
  std::string getCall(const Signature &Called, StringRef Op = "call") const;
  std::vector<Case> getCases() const;
  void
  forEachPass(TestModule &Input,
              function_ref<void(StringRef, Module &, StringRef Errors)> Check);

  /// A letter for each operand of a call with one round of the shape's group.
  std::string Letters;
  Signature Good;
  std::unique_ptr<TargetMachine> Machine;
  TargetMachine *TM = nullptr;
};
} // namespace

static constexpr Row Rows[] = {
#define JULIA_INTRINSIC(Kind, Name, Feature, Shape)                            \
  {#Kind, IntrinsicKind::Kind, Shape},
#include "llvm/Transforms/Julia/Intrinsics.def"
};

/// The first that fits a letter is the well-formed choice.
static constexpr Operand Operands[] = {
    {"ptr addrspace(11)", "pso", "%d"},
    {"ptr addrspace(10)", "psoT?", "%o"},
    {"ptr addrspace(13)", "psL", "%l"},
    {"ptr", "pg", "@add"},
    {"i32", "ich", "1"},
    {"i64", "i", "%n"},
    {"i1", "ib", "%c"},
    {"double", "", "1.0"},
    {"{i64, i64}", "r", "zeroinitializer"},
    {"<2 x ptr addrspace(10)>", "", "zeroinitializer"},
    {"token", "t", "none"},
    {"void", "v", ""},
};

/// The pass that replaces \p Kind in the newest Julia that has it.
static StringRef getLowering(IntrinsicKind Kind) {
  switch (Kind) {
  case IntrinsicKind::GetPGCStack:
  case IntrinsicKind::GetPGCStackOrNew:
    return "jl-lower-ptls";
  case IntrinsicKind::ExceptEnter:
    return "jl-lower-exc-handlers";
  case IntrinsicKind::AtomicModify:
    return "jl-expand-atomic-modify";
  case IntrinsicKind::CancellationPoint:
    return "jl-cancellation-lowering";
  case IntrinsicKind::HaveFMA:
  case IntrinsicKind::CPUSupports:
    return "jl-cpu-features";
  case IntrinsicKind::ObjectWriteBarrier:
  case IntrinsicKind::FieldWriteBarrier:
  case IntrinsicKind::Safepoint:
    return "jl-final-lower-gc";
  default:
    return Kind >= IntrinsicKind::AllocBytes ? "jl-final-lower-gc"
                                             : "jl-late-lower-gc-frame";
  }
}

void MalformedIntrinsic::SetUp() {
  for (char Letter : GetParam().Shape) {
    if (StringRef(":()[]").contains(Letter))
      continue;
    Letters += Letter;
    Good.push_back(find_if(Operands, [&](const Operand &Candidate) {
      return Candidate.Letters.contains(Letter);
    }));
    ASSERT_NE(Good.back(), std::end(Operands)) << "no operand for " << Letter;
  }
  InitializeAllTargets();
  InitializeAllTargetMCs();
  auto GPU = asTripleArgument(Triple("nvptx64-nvidia-cuda"));
  std::string Error;
  if (const Target *Found = TargetRegistry::lookupTarget(GPU, Error))
    Machine.reset(Found->createTargetMachine(GPU, "sm_90", "", {}, {}));
  TM = Machine.get();
}

std::string MalformedIntrinsic::getName() const {
  StringRef Name = getIntrinsicName(GetParam().Kind);
  if (!Name.ends_with("."))
    return Name.str();
  return (Name + (Name.contains("barrier") ? "p11" : "f32")).str();
}

static std::string list(const Signature &Of, bool WithValues) {
  SmallVector<std::string> Items;
  for (const Operand *Arg : drop_begin(Of))
    Items.push_back((Arg->Type + " " + (WithValues ? Arg->Value : "")).str());
  return "(" + join(Items, ", ") + ")";
}

std::string MalformedIntrinsic::getCall(const Signature &Called,
                                        StringRef Op) const {
  return (Op + " " + Called[0]->Type + " @" + getName() + list(Called, true))
      .str();
}

std::string MalformedIntrinsic::getModule(const Signature &Declared,
                                          const Twine &Body,
                                          const Twine &Globals) const {
  // The GC stack comes with a parameter where its getter is under test.
  bool IsGetter = GetParam().Kind == IntrinsicKind::GetPGCStack;
  return ("declare " + Declared[0]->Type + " @" + getName() +
          list(Declared, false) + "\n" + Globals +
          (IsGetter ? "" : "\ndeclare ptr @julia.get_pgcstack()") + R"(
    declare void @use(ptr)
    define i64 @add(i64 %old, ptr addrspace(10) %extra) { ret i64 %old }
    define void @f(ptr addrspace(10) %o, i64 %n, i1 %c, ptr addrspace(13) %l,
                   ptr )" +
          (IsGetter ? "\"gcstack\"" : "") + R"( %p) personality ptr @use {
      %d = addrspacecast ptr addrspace(10) %o to ptr addrspace(11)
      )" + (IsGetter ? "" : "call ptr @julia.get_pgcstack()") +
          R"(
      br label %loop
    loop:
      )" + Body +
          R"(
      br i1 %c, label %loop, label %exit
    exit:
      ret void
    })")
      .str();
}

std::vector<Case> MalformedIntrinsic::getCases() const {
  std::vector<Case> Cases;
  auto Add = [&](const Signature &Bad, bool DeclarationIsBad) {
    Cases.push_back({Case::Call, getModule(Bad, getCall(Bad))});
    if (!DeclarationIsBad)
      return Cases.push_back({Case::Call, getModule(Good, getCall(Bad))});
    Cases.push_back({Case::Declaration, getModule(Bad, getCall(Good))});
    Cases.push_back({Case::Elsewhere, getModule(Bad, "")});
  };
  auto Fits = [&](const Operand &Op, unsigned I) {
    return Letters[I] == '?' || Op.Letters.contains(Letters[I]);
  };
  for (unsigned I : seq<unsigned>(Good.size())) {
    for (const Operand &Op : Operands) {
      // Only LLVM's intrinsics, and those named like them, may have tokens.
      if (Fits(Op, I) || (I && Op.Type == "void") ||
          (Op.Type == "token" && !StringRef(getName()).starts_with("llvm.")))
        continue;
      Signature Bad = Good;
      Bad[I] = &Op;
      // A parameter may be in any address space, and is never a constant.
      bool IsAlike = Op.Type.front() == Good[I]->Type.front() &&
                     (Op.Type.front() == 'p' || Letters[I] == 'c');
      Add(Bad, I == 0 || !IsAlike);
    }
    for (unsigned J = 1; J < I; ++J) {
      Signature Swapped = Good;
      std::swap(Swapped[I], Swapped[J]);
      if (!Fits(*Swapped[I], I) || !Fits(*Swapped[J], J))
        Add(Swapped, /*DeclarationIsBad=*/false);
    }
  }

  StringRef Shape = GetParam().Shape;
  size_t Fixed = std::min(Shape.find_first_of("(["), Shape.size()) - 1;
  for (size_t Count = 1; Count < Good.size(); ++Count)
    if (Count != Fixed)
      Add(Signature(Good.begin(), Good.begin() + Count), true);
  if (!Shape.ends_with(")")) {
    Signature Longer = Good;
    Longer.push_back(Good.size() > 1 ? Good.back() : Operands);
    Add(Longer, true);
  }

  std::string Address = "ptr @" + getName();
  auto AddUse = [&](const Twine &Body, Case::Kind Fault = Case::Operand,
                    const Twine &Globals = "") {
    Cases.push_back({Fault, getModule(Good, Body, Globals)});
  };
  AddUse("store " + Address + ", ptr %p");
  AddUse("call void @use(" + Address + ")");
  AddUse("store i64 ptrtoint (" + Address + " to i64), ptr %p",
         Case::Elsewhere);
  AddUse("", Case::Elsewhere, "@table = global [1 x ptr] [" + Address + "]");
  AddUse(getCall(Good, "invoke") + " to label %next unwind label %pad\n" +
         "pad: landingpad i32 cleanup\n unreachable\n next:");
  return Cases;
}

/// Runs each pass on a copy of \p Input.
void MalformedIntrinsic::forEachPass(
    TestModule &Input,
    function_ref<void(StringRef, Module &, StringRef Errors)> Check) {
  AnalysisManagers Managers;
  auto Run = [&](StringRef Name, auto Pass) {
    if (Name.contains("device") && !TM)
      return;
    std::unique_ptr<Module> M = CloneModule(*Input);
    Pass.run(*M, Managers.MAM);
    Managers.MAM.clear();
    std::string Errors;
    raw_string_ostream OS(Errors);
    DiagnosticPrinterRawOStream Printer(OS);
    for (const DiagnosticInfoJulia &D : std::exchange(Input.Diagnostics, {}))
      D.print(Printer);
    EXPECT_FALSE(verifyModule(*M, &errs())) << Name.str();
    Check(Name, *M, Errors);
  };
  std::string Options =
      "julia=" +
      getReleases(getRequiredFeature(GetParam().Kind)).getNewest().str();
#define MAKE(CREATE, PARSE) (CREATE)(cantFail((PARSE)(Options)))
#define MODULE_PASS_WITH_PARAMS(NAME, CLASS, CREATE, PARSE, PARAMS)            \
  Run(NAME, MAKE(CREATE, PARSE));
#define FUNCTION_PASS_WITH_PARAMS(NAME, CLASS, CREATE, PARSE, PARAMS)          \
  Run(NAME, createModuleToFunctionPassAdaptor(MAKE(CREATE, PARSE)));
#define LOOP_PASS_WITH_PARAMS(NAME, CLASS, CREATE, PARSE, PARAMS)              \
  Run(NAME, createModuleToFunctionPassAdaptor(createFunctionToLoopPassAdaptor( \
                MAKE(CREATE, PARSE), /*UseMemorySSA=*/true)));
#include "llvm/Passes/JuliaPassRegistry.def"
}

TEST_P(MalformedIntrinsic, IsWellFormedBeforeItIsBroken) {
  TestModule M(getModule(Good, getCall(Good)));
  Function *F = M->getFunction(getName());
  EXPECT_EQ(checkIntrinsicUse(*F->use_begin(), GetParam().Kind), std::nullopt);
  EXPECT_EQ(checkIntrinsicDeclaration(*F, GetParam().Kind), std::nullopt);
}

TEST_P(MalformedIntrinsic, IsReported) {
  IntrinsicKind Kind = GetParam().Kind;
  unsigned NumChecked = 0;
  for (const Case &C : getCases()) {
    TestModule Input(C.IR);
    // LLVM refuses some misuses of the names that begin with "llvm.".
    if (verifyModule(*Input)) {
      ASSERT_TRUE(StringRef(getName()).starts_with("llvm.")) << C.IR;
      continue;
    }
    ++NumChecked;
    forEachPass(Input, [&](StringRef Pass, Module &M, StringRef Errors) {
      // This one answers in an integer of any width.
      if (Pass == "jl-cpu-features" && getLowering(Kind) == Pass &&
          StringRef(C.IR).starts_with("declare i") &&
          !StringRef(C.IR).starts_with("declare i1 "))
        return;
      bool MustReport =
          is_contained({"julia", "julia-device", "jl-verify-dialect"}, Pass);
      if (Pass == "jl-late-lower-gc-frame")
        MustReport = C.Fault <= Case::Operand;
      else if (Pass == getLowering(Kind))
        MustReport = C.Fault <= Case::Declaration;
      Function *Left = M.getFunction(getName());
      if (MustReport) {
        EXPECT_TRUE(Errors.contains(getName()))
            << Pass.str() << " said '" << Errors.str() << "' to\n"
            << C.IR;
      } else if (C.Fault == Case::Call && !Pass.starts_with("jl-device-")) {
        EXPECT_TRUE(!Errors.empty() || (Left && !Left->use_empty()))
            << Pass.str() << " silently removed the call in\n"
            << C.IR;
      }
    });
  }
  EXPECT_GE(NumChecked, 20U);
}

INSTANTIATE_TEST_SUITE_P(Julia, MalformedIntrinsic, testing::ValuesIn(Rows),
                         [](const auto &Info) { return Info.param.Id; });
