//===- HostObjects.cpp - What is known of constants -----------------------===//
//
// Part of the LLVM Project, under the Apache License v2.0 with LLVM Exceptions.
// See https://llvm.org/LICENSE.txt for license information.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HostObjects.h"
#include "../Symbols.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/Endian.h"
#include "llvm/Transforms/Julia/AddressSpaces.h"
#include "llvm/Transforms/Julia/ObjectLayout.h"

using namespace llvm;
using namespace llvm::julia;

static constexpr StringLiteral ObjectList = "julia.objects";
static constexpr StringLiteral LayoutList = "julia.layouts";
/// Like ObjectList, for the objects whose addresses are made up.
static constexpr StringLiteral StandInList = "julia.device.stand_ins";
/// On a copy: the address of the original.
static constexpr StringLiteral OriginalKind = "julia.device.original";

// In the order of HostObject::KindTy.
static constexpr StringLiteral KindNames[] = {
    "value",    "type",      "symbol", "function",  "runtime",
    "variable", "undefined", "native", "exception", "singleton"};

static constexpr uint64_t WordSize = 8;

StringRef HostObject::getShortName() const {
  StringRef Whole = Name;
  if (Kind != Type && Kind != Variable && Kind != Undefined)
    return Whole;
  return Whole.substr(Whole.take_front(Whole.find('{')).rfind('.') + 1);
}

uint64_t HostObject::getAddressAt(uint64_t Offset) const {
  return support::endian::read64le(Bytes->data() + Offset);
}

static std::optional<uint64_t> getNumber(const Metadata *MD) {
  const auto *Number = mdconst::dyn_extract_or_null<ConstantInt>(MD);
  return Number ? Number->getValue().tryZExtValue() : std::nullopt;
}

static std::optional<HostObject> parse(const MDNode &Node) {
  if (Node.getNumOperands() < 5)
    return std::nullopt;
  auto GetText = [&](unsigned Index) {
    return dyn_cast_if_present<MDString>(Node.getOperand(Index).get());
  };
  std::optional<uint64_t> Address = getNumber(Node.getOperand(0));
  std::optional<uint64_t> Tag = getNumber(Node.getOperand(3));
  std::optional<uint64_t> Size = getNumber(Node.getOperand(4));
  const auto *Kind =
      llvm::find(KindNames, GetText(1) ? GetText(1)->getString() : "");
  if (!Address || Kind == std::end(KindNames) || !GetText(2) || !Tag ||
      (!Size && !GetText(4)))
    return std::nullopt;

  HostObject Object;
  Object.Kind = static_cast<HostObject::KindTy>(Kind - KindNames);
  Object.Name = GetText(2)->getString().str();
  Object.Address = *Address;
  Object.Tag = *Tag;
  if (!Size)
    Object.Bytes = GetText(4)->getString();
  Object.Size = Size ? *Size : Object.Bytes->size();
  for (const MDOperand &Op : drop_begin(Node.operands(), 5)) {
    std::optional<uint64_t> Offset = getNumber(Op);
    if (!Offset || !Object.Bytes || *Offset % WordSize ||
        *Offset >= Object.Size || Object.Size - *Offset < WordSize ||
        (!Object.Offsets.empty() && *Offset <= Object.Offsets.back()))
      return std::nullopt;
    Object.Offsets.push_back(*Offset);
  }
  return Object;
}

void HostObjects::read(StringRef ListName) {
  const NamedMDNode *List = M.getNamedMetadata(ListName);
  if (!List)
    return;
  for (const MDNode *Node : List->operands()) {
    std::optional<HostObject> Object = parse(*Node);
    IsMalformed |= !Object;
    if (!Object)
      continue;
    Object->IsListed = true;
    Object->IsStandIn = ListName == StandInList;
    NumStandIns += Object->IsStandIn;
    HostObject &Added = All.emplace_back(std::move(*Object));
    ByAddress.insert({Added.Address, &Added});
  }
}

void HostObjects::read(GlobalVariable &Holder) {
  uint64_t Address = 0;
  if (Holder.hasInitializer())
    Address = getLiteralAddress(
                  Holder.getInitializer()->stripPointerCastsAndAliases())
                  .value_or(0);
  // GPUCompiler.jl copies some objects to the device itself.
  if (!Address && Holder.hasInitializer() &&
      !Holder.getInitializer()->isNullValue())
    return;
  auto It = ByAddress.find(Address);
  HostObject *Object = It == ByAddress.end() ? nullptr : It->second;
  if (!Object) {
    Object = &All.emplace_back();
    Object->Address = Address;
    if (Address)
      ByAddress[Address] = Object;

    StringRef Name = Holder.getName().rsplit('#').first;
    if (Name.consume_front("+"))
      Object->Kind = HostObject::Type;
    else if (Name.consume_front("*"))
      Object->Kind = HostObject::Variable;
    else if (Name.consume_front("jl_sym#"))
      Object->Kind = HostObject::Symbol;
    // Code reads the value from the first words of a binding.
    if (Object->Kind == HostObject::Variable)
      Object->Size = 2 * WordSize;
    if (Object->Kind != HostObject::Value)
      Object->Name = Name.str();
  }
  Object->Holder = &Holder;
  ByHolder[&Holder] = Object;
}

HostObjects::HostObjects(Module &M) : M(M) {
  read(ObjectList);
  read(StandInList);
  for (GlobalVariable &GV : M.globals())
    if (getSymbolKind(GV) == SymbolKind::HostConstant)
      read(GV);
}

std::optional<uint64_t> julia::getLiteralAddress(const Value *V) {
  while (isa<ConstantExpr, GlobalAlias>(V)) {
    if (const auto *Expr = dyn_cast<ConstantExpr>(V); Expr && !Expr->isCast())
      return std::nullopt;
    V = cast<User>(V)->getOperand(0);
  }
  const auto *Number = dyn_cast<ConstantInt>(V);
  return Number ? Number->getValue().tryZExtValue() : std::nullopt;
}

Constant *julia::makeLiteralAddress(LLVMContext &Ctx, uint64_t Address) {
  return ConstantExpr::getIntToPtr(
      ConstantInt::get(Type::getInt64Ty(Ctx), Address),
      PointerType::get(Ctx, AddrSpace::Generic));
}

const HostObject *HostObjects::find(const Value *V) const {
  // Unreachable code may cast in a circle.
  for (unsigned Depth = 0;
       Depth != 8 && isa<CastInst, PointerFromObjrefInst>(V); ++Depth)
    V = cast<User>(V)->getOperand(0);
  if (const auto *Load = dyn_cast<LoadInst>(V))
    return ByHolder.lookup(dyn_cast<GlobalVariable>(
        Load->getPointerOperand()->stripPointerCasts()));
  std::optional<uint64_t> Address = getLiteralAddress(V);
  if (const auto *GV =
          dyn_cast<GlobalVariable>(V->stripInBoundsConstantOffsets()))
    if (const MDNode *Original = GV->getMetadata(OriginalKind);
        Original && Original->getNumOperands() == 1)
      Address = getNumber(Original->getOperand(0));
  return Address ? find(*Address) : nullptr;
}

const HostObject *HostObjects::find(uint64_t Address) const {
  auto It = ByAddress.upper_bound(Address);
  if (It == ByAddress.begin())
    return nullptr;
  const HostObject *Below = std::prev(It)->second;
  return Address == Below->Address || Address - Below->Address < Below->Size
             ? Below
             : nullptr;
}

const HostObject *HostObjects::find(HostObject::KindTy Kind,
                                    StringRef Name) const {
  auto It = find_if(All, [&](const HostObject &Object) {
    return Object.Kind == Kind && Object.Name == Name;
  });
  return It == All.end() ? nullptr : &*It;
}

uint64_t HostObjects::findTag(const Value *V) const {
  V = V->stripPointerCasts();
  const auto *Alloc = dyn_cast<AllocObjInst>(V);
  const HostObject *Object = find(Alloc ? Alloc->getTypeTag() : V);
  if (!Object)
    return 0;
  return Alloc ? Object->Address : Object->Tag;
}

std::string HostObjects::describe(const HostObject &Object) const {
  std::string Name = ("`" + Object.getShortName() + "`").str();
  if (Object.Kind == HostObject::Type)
    return "the type " + Name;
  if (Object.Kind == HostObject::Symbol)
    return "the symbol " + Name;
  const HostObject *Type = find(Object.Tag);
  if (!Type)
    return Object.Name.empty() ? "" : Name;
  return ((Object.Name.empty() ? "a constant" : Name + ",") + " of type " +
          Type->getShortName())
      .str();
}

SmallVector<HostField> HostObjects::getLayout(uint64_t Tag) const {
  SmallVector<HostField> Fields;
  const NamedMDNode *List = M.getNamedMetadata(LayoutList);
  if (!List)
    return Fields;
  for (const MDNode *Node : List->operands()) {
    ArrayRef<MDOperand> Numbers = Node->operands();
    if (Numbers.size() % 3 != 1 || getNumber(Numbers[0]) != Tag ||
        !all_of(Numbers, [](const MDOperand &Op) { return getNumber(Op); }))
      continue;
    for (size_t I = 1; I != Numbers.size(); I += 3)
      Fields.push_back({*getNumber(Numbers[I]), *getNumber(Numbers[I + 1]),
                        *getNumber(Numbers[I + 2])});
    break;
  }
  return Fields;
}

void HostObjects::list(HostObject &Object) {
  if (!Object.Address) {
    // The first few unnamed tags are those of boxes.
    Object.Address = getUnnamedTag(16 + NumStandIns++);
    Object.IsStandIn = true;
    ByAddress[Object.Address] = &Object;
  }
  Object.IsListed = true;
  IRBuilder<> B(M.getContext());
  auto Number = [&](uint64_t N) {
    return ConstantAsMetadata::get(B.getInt64(N));
  };
  M.getOrInsertNamedMetadata(Object.IsStandIn ? StandInList : ObjectList)
      ->addOperand(
          MDNode::get(M.getContext(),
                      {Number(Object.Address),
                       MDString::get(M.getContext(), KindNames[Object.Kind]),
                       MDString::get(M.getContext(), Object.Name),
                       Number(Object.Tag), Number(Object.Size)}));
}

const HostObject &HostObjects::addStandIn(HostObject::KindTy Kind,
                                          const Twine &Name, uint64_t Tag) {
  HostObject &Object = All.emplace_back();
  Object.Kind = Kind;
  Object.Name = Name.str();
  Object.Tag = Tag;
  list(Object);
  return Object;
}

uint64_t HostObjects::getCoreTag(StringRef Name) {
  std::string Qualified = ("Core." + Name).str();
  if (const HostObject *Type = find(HostObject::Type, Qualified))
    return Type->Address;
  if (none_of(All, [](const HostObject &Object) {
        return Object.Holder || Object.Tag;
      }))
    return 0;
  return addStandIn(HostObject::Type, Qualified, /*Tag=*/0).Address;
}

void HostObjects::detachFromVariables() {
  for (HostObject &Object : All) {
    if (Object.IsListed)
      continue;
    list(Object);
    // In an image, and from Julia 1.13, a loader fills the variable.
    GlobalVariable &Holder = *Object.Holder;
    if (Object.IsStandIn && Holder.getValueType()->isPointerTy()) {
      Holder.setLinkage(GlobalValue::InternalLinkage);
      Holder.setInitializer(ConstantExpr::getPointerBitCastOrAddrSpaceCast(
          makeLiteralAddress(M.getContext(), Object.Address),
          Holder.getValueType()));
    }
  }
}

void HostObjects::findSingletons() {
  for (Function &F : M) {
    auto ReturnsNoValue = [](const Instruction &I) {
      const auto *Call = dyn_cast<CallInst>(&I);
      const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
      return Callee && getSymbolKind(*Callee) != SymbolKind::Runtime &&
             !Callee->isDeclaration() && Call->getType()->isVoidTy() &&
             !Call->hasStructRetAttr() && !Callee->doesNotReturn();
    };
    if (!F.getName().starts_with("jfptr_") || F.size() != 1 ||
        none_of(F.front(), ReturnsNoValue))
      continue;
    auto *Return = dyn_cast<ReturnInst>(F.front().getTerminator());
    Value *Result = Return ? Return->getReturnValue() : nullptr;
    uint64_t Address = Result ? getLiteralAddress(Result).value_or(0) : 0;
    if (!Address || find(Address))
      continue;
    HostObject &Object = All.emplace_back();
    Object.Kind = HostObject::Singleton;
    Object.Address = Address;
    ByAddress[Address] = &Object;
    list(Object);
  }
}

void HostObjects::erase(Module &M) {
  for (StringRef Name : {ObjectList, LayoutList, StandInList})
    if (NamedMDNode *List = M.getNamedMetadata(Name))
      List->eraseFromParent();
  for (GlobalVariable &GV : M.globals())
    if (GV.hasMetadata())
      GV.setMetadata(OriginalKind, nullptr);
}

Constant *julia::createConstantObject(const DeviceModule &DM, const Twine &Name,
                                      Constant *Tag,
                                      ArrayRef<Constant *> Fields) {
  IRBuilder<> B(DM.M.getContext());
  SmallVector<Constant *> Parts = {B.getInt64(0), Tag};
  append_range(Parts, Fields);
  // An address past the end might be that of another variable.
  if (Fields.empty())
    Parts.push_back(B.getInt64(0));
  GlobalVariable *Storage =
      DM.createGlobal(ConstantStruct::getAnon(Parts), /*IsConstant=*/true,
                      Align(HeapAlignment), "julia_object" + Name);
  return ConstantExpr::getAddrSpaceCast(
      ConstantExpr::getInBoundsGetElementPtr(B.getInt8Ty(), Storage,
                                             B.getInt64(HeapAlignment)),
      B.getPtrTy());
}

/// The addresses in the copy are still those on the host.
static Constant *copy(const DeviceModule &DM, const HostObjects &Objects,
                      const HostObject &Object) {
  IRBuilder<> B(DM.M.getContext());
  SmallVector<Constant *> Fields;
  uint64_t Done = 0;
  auto AddBytes = [&](uint64_t End) {
    if (End != Done)
      Fields.push_back(ConstantDataArray::getString(
          B.getContext(), Object.Bytes->slice(Done, End), /*AddNull=*/false));
  };
  for (uint64_t Offset : Object.Offsets) {
    AddBytes(Offset);
    uint64_t Address = Object.getAddressAt(Offset);
    const HostObject *Target = Objects.find(Address);
    Fields.push_back(ConstantExpr::getPointerBitCastOrAddrSpaceCast(
        makeLiteralAddress(B.getContext(), Address),
        B.getPtrTy(Target && Target->Tag && Target->Address == Address
                       ? AddrSpace::Tracked
                       : AddrSpace::Generic)));
    Done = Offset + WordSize;
  }
  AddBytes(Object.Size);
  Constant *Copy = createConstantObject(DM, "", B.getInt64(Object.Tag), Fields);
  cast<GlobalVariable>(Copy->stripInBoundsConstantOffsets())
      ->setMetadata(OriginalKind, MDNode::get(B.getContext(),
                                              ConstantAsMetadata::get(
                                                  B.getInt64(Object.Address))));
  return Copy;
}

namespace {
/// Other modules of the context may use the same literals, so this rebuilds
/// each constant that holds one.
class ObjectCopier {
public:
  ObjectCopier(const DeviceModule &DM, const HostObjects &Objects)
      : DM(DM), Objects(Objects) {}

  Constant *relocate(Constant *C);

private:
  Constant *relocateLiteral(ConstantExpr &Literal);

  const DeviceModule &DM;
  const HostObjects &Objects;
  DenseMap<const HostObject *, Constant *> Copies;
  DenseMap<Constant *, Constant *> Relocated;
};
} // namespace

Constant *ObjectCopier::relocateLiteral(ConstantExpr &Literal) {
  uint64_t Address = getLiteralAddress(&Literal).value_or(0);
  const HostObject *Object = Objects.find(Address);
  if (!Object || !Object->Bytes || Object->Kind == HostObject::Type ||
      !Literal.getType()->isPointerTy())
    return &Literal;
  Constant *&Copy = Copies[Object];
  if (!Copy)
    Copy = copy(DM, Objects, *Object);
  IRBuilder<> B(Literal.getContext());
  return ConstantExpr::getPointerBitCastOrAddrSpaceCast(
      ConstantExpr::getInBoundsGetElementPtr(
          B.getInt8Ty(), Copy, B.getInt64(Address - Object->Address)),
      Literal.getType());
}

Constant *ObjectCopier::relocate(Constant *C) {
  if (!isa<ConstantExpr, ConstantAggregate>(C))
    return C;
  if (Constant *Known = Relocated.lookup(C))
    return Known;
  auto *Expr = dyn_cast<ConstantExpr>(C);
  if (Expr && Expr->getOpcode() == Instruction::IntToPtr)
    return Relocated[C] = relocateLiteral(*Expr);
  SmallVector<Constant *> Operands;
  for (Value *Operand : C->operands())
    Operands.push_back(relocate(cast<Constant>(Operand)));
  if (Expr)
    return Relocated[C] = Expr->getWithOperands(Operands);
  if (auto *Struct = dyn_cast<StructType>(C->getType()))
    return Relocated[C] = ConstantStruct::get(Struct, Operands);
  if (auto *Array = dyn_cast<ArrayType>(C->getType()))
    return Relocated[C] = ConstantArray::get(Array, Operands);
  return Relocated[C] = ConstantVector::get(Operands);
}

void julia::copyConstantObjects(const DeviceModule &DM,
                                const HostObjects &Objects) {
  ObjectCopier Copier(DM, Objects);
  for (Function &F : DM.M)
    for (Instruction &I : instructions(F))
      for (Use &U : I.operands())
        if (isa<ConstantExpr, ConstantAggregate>(U))
          U.set(Copier.relocate(cast<Constant>(U)));
  // New copies join the end of the list.
  for (GlobalVariable &GV : DM.M.globals())
    if (GV.hasInitializer())
      GV.setInitializer(Copier.relocate(GV.getInitializer()));
}
