/* What resting.c offers to preload.c. */

typedef void scheduler(void *output, int reason);

/* Calls `schedule`, now or once the frame's wait is over. */
void schedule_at_pace(scheduler *schedule, void *output, int reason);
void note_frame_drawn(void);
/* Must be called before an output is destroyed. */
void forget_held_frame(void *output);
