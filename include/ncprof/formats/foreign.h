/* Files that ncprof knows but does not read. foreign_format names each one, and says what to do. */
#ifndef NCPROF_FORMATS_FOREIGN_H
#define NCPROF_FORMATS_FOREIGN_H

/* The same for a folder that is really one document. A constant, or NULL for any other folder. */
const char *foreign_folder_advice(const char *path);

#endif
