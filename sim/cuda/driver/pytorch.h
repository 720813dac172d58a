/* What smsim does for a program that has PyTorch in it: it names each launch's operator, and keeps PyTorch
 * from calling cuDNN. */
#ifndef SMSIM_CUDA_DRIVER_PYTORCH_H
#define SMSIM_CUDA_DRIVER_PYTORCH_H

/* Does nothing unless PyTorch is loaded, and nothing a second time. */
void pytorch_attach(void);
/* Call this for each launch. If its operator would have called cuDNN, the result is told so. */
void pytorch_note_launch(void);

#endif
