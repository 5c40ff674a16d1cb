//===- AMDGPUJuliaBranchGuard.cpp - Keep a condition code that is live ----===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// llvm/llvm-project#215745, LLVM 19 and 22. A branch and a scalar select on
/// one comparison come to share an instruction:
///
///   $vcc = V_CMP_LT_I64 ...
///   $vcc = S_AND_B64 $exec, $vcc, implicit-def $scc
///   S_CBRANCH_VCCZ ...
///   ... = S_CSELECT_B32 ..., implicit $scc
///
/// SIPreEmitPeephole erases the S_AND, which the branch does not need, and the
/// select then reads some other carry. `for k in 1:n, j in k:n` is enough. No
/// property of the IR decides this, so the guard works on machine code. It puts
/// a KILL, which emits nothing, between the S_AND and the branch.
///
//===----------------------------------------------------------------------===//

#include "AMDGPUJulia.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/Transforms/Julia/Dialect.h"

using namespace llvm;

namespace llvm {
static void initializeJuliaBranchGuardPass(PassRegistry &);
} // namespace llvm

namespace {
class JuliaBranchGuard : public MachineFunctionPass {
public:
  static char ID;

  JuliaBranchGuard() : MachineFunctionPass(ID) {}

  void getAnalysisUsage(AnalysisUsage &AU) const override {
    AU.setPreservesAll();
    MachineFunctionPass::getAnalysisUsage(AU);
  }
  bool runOnMachineFunction(MachineFunction &MF) override;
};
} // namespace

char JuliaBranchGuard::ID = 0;

INITIALIZE_PASS(JuliaBranchGuard, "julia-branch-guard",
                "Guard the branches of Julia code", false, false)

/// Instructions go by name, because their numbers are private to the back end.
static bool guardBranch(MachineBasicBlock &MBB, const TargetInstrInfo &TII,
                        const TargetRegisterInfo &TRI) {
  MachineBasicBlock::iterator Branch = MBB.getFirstTerminator();
  if (Branch == MBB.end() ||
      !TII.getName(Branch->getOpcode()).starts_with("S_CBRANCH_VCC"))
    return false;
  auto Before = reverse(make_range(MBB.begin(), Branch));
  auto Mask = find_if(Before, [&](const MachineInstr &MI) {
    return any_of(Branch->all_uses(), [&](const MachineOperand &Condition) {
      return MI.modifiesRegister(Condition.getReg(), &TRI);
    });
  });
  if (Mask == Before.end() ||
      !TII.getName(Mask->getOpcode()).starts_with("S_AND_B"))
    return false;
  MachineBasicBlock::iterator After =
      std::next(MachineBasicBlock::iterator(*Mask));
  if (all_of(Mask->implicit_operands(), [&](const MachineOperand &Code) {
        return !Code.isReg() || !Code.isDef() ||
               MBB.computeRegisterLiveness(&TRI, Code.getReg(), After,
                                           MBB.size()) ==
                   MachineBasicBlock::LQR_Dead;
      }))
    return false;
  Register Condition = Mask->getOperand(0).getReg();
  BuildMI(MBB, After, Mask->getDebugLoc(), TII.get(TargetOpcode::KILL),
          Condition)
      .addReg(Condition);
  return true;
}

bool JuliaBranchGuard::runOnMachineFunction(MachineFunction &MF) {
  if (!julia::isLowered(*MF.getFunction().getParent()))
    return false;
  const TargetSubtargetInfo &ST = MF.getSubtarget();
  bool Changed = false;
  for (MachineBasicBlock &MBB : MF)
    Changed |= guardBranch(MBB, *ST.getInstrInfo(), *ST.getRegisterInfo());
  return Changed;
}

void julia::addAMDGPUBranchGuard(TargetPassConfig &Config) {
  initializeJuliaBranchGuardPass(*PassRegistry::getPassRegistry());
  Config.insertPass(&MachineBlockPlacementID, &JuliaBranchGuard::ID);
}
