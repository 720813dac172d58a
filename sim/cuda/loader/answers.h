/* The few calls of closed libraries that get an answer, since programs make them without needing the library.
 */
#ifndef SMSIM_CUDA_LOADER_ANSWERS_H
#define SMSIM_CUDA_LOADER_ANSWERS_H

/* Takes the version from the name of a closed library's file. `installed` may be NULL. */
void answers_note_library(const char *soname, const char *installed);
/* The function that answers the call, or NULL if the call must stop the program. */
void *answer_to(const char *name);

#endif
