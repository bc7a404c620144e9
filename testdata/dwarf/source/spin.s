# No .type and no .size, so the assembler describes its lines but no function.
  .text
  .globl spin
spin:
  dec %edi
  jnz spin
  ret
