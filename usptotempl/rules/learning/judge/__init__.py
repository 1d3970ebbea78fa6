"""The judge: it weighs each proposed rule, and each value that it gives, by the evidence of all the pages.

`score` has the weights. `agreement` and `places` gather the evidence against a rule. `refusals` says which
values a field's rules may not give, and `doubts` where the evidence does not settle a value.
"""
