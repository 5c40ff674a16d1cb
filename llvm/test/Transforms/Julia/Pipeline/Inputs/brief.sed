# Shortens the output of -print-pipeline-passes, so that it is the same on every
# LLVM, and starts a line at each stage.
s/julia=[0-9.]+;?//g
s/<>//g
s/(bonus-inst-threshold=1|no-switch-to-arithmetic|no-hoist-loads-stores-with-cond-faulting);//g
s/;speculate-blocks;simplify-cond-branch;no-speculate-unpredictables//g
s/simplifycfg<forward-switch-cond;switch-range-to-icmp;switch-to-lookup;/simplifycfg</g
s/simplifycfg<keep-loops;no-hoist-common-insts;no-sink-common-insts>/cfg/g
s/simplifycfg<keep-loops;hoist-common-insts;no-sink-common-insts>/cfg-hoist/g
s/simplifycfg<no-keep-loops;hoist-common-insts;sink-common-insts>/cfg-hoist-sink/g
s/(loop-rotate|loop-vectorize|mldst-motion)<[^>]*>/\1/g
s/licm<allowspeculation>/licm/g
s/simple-loop-unswitch<nontrivial;trivial>/unswitch/g
s/correlated-propagation/cvp/g
s/,verify$//
s/,((function\()?Before(Optimization|EarlyOptimization|LoopOptimization|ScalarOptimization|Vectorization|IntrinsicLowering|Cleanup))/\
\1/g
