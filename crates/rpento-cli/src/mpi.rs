//! `--mpi`: the ranks that `mpirun` has started, as a team.
//!
//! A rank that ends, well or badly, takes part in one last gather, with its outcome in place of the usual bytes.
//! Whatever the others were gathering, they learn from it that the job is over, and why.

use std::cell::OnceCell;
use std::io;
use std::sync::atomic::Ordering;

use mpi::Threading;
use mpi::datatype::PartitionMut;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives};
use rpento::large::Team;

use crate::failure::{Failure, IS_MUTE, Outcome};

/// The first byte of what a rank gives to a gather. After `ENDED` come its exit status and its message.
const GOING_ON: u8 = 0;
const ENDED: u8 = 1;

struct World {
    ranks: SimpleCommunicator,
    /// How the job has ended. Its status may be 0.
    end: OnceCell<Failure>,
}

/// Runs `job` on every rank, and gives the exit status, which is the same on all.
pub fn in_the_world(job: impl FnOnce(&dyn Team) -> Outcome) -> u8 {
    let Some((universe, _)) = mpi::initialize_with_threading(Threading::Funneled) else {
        return Failure::new("MPI has been started already").report();
    };
    // To unwind would be to wait for ever for the other ranks to finish too.
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        report(panic);
        std::process::abort();
    }));
    let world = World { ranks: universe.world(), end: OnceCell::new() };
    IS_MUTE.store(world.rank() > 0, Ordering::Relaxed);
    let Failure { status, message } = job(&world).err().unwrap_or(Failure { status: 0, message: None });
    let _ = world.exchange(&[&[ENDED, status], message.unwrap_or_default().as_bytes()].concat());
    world.end.into_inner().map_or(status, Failure::report)
}

impl World {
    fn check(&self) -> io::Result<()> {
        self.end.get().map_or(Ok(()), |_| Err(io::Error::other("another rank has ended")))
    }

    fn exchange(&self, own: &[u8]) -> io::Result<Vec<Vec<u8>>> {
        self.check()?;
        let mut lengths = vec![0i32; self.size()];
        self.ranks.all_gather_into(&i32::try_from(own.len()).unwrap_or(i32::MAX), &mut lengths[..]);
        let total = lengths.iter().try_fold(1i32, |total, &length| total.checked_add(length));
        let mut all = vec![
            0u8;
            total.ok_or_else(|| io::Error::other("the ranks have over 2 GiB to tell each other"))?
                as usize
        ];
        let starts = Vec::from_iter(
            lengths.iter().scan(0, |next, length| Some(std::mem::replace(next, *next + length))),
        );
        self.ranks
            .all_gather_varcount_into(own, &mut PartitionMut::new(&mut all[..], &lengths[..], &starts[..]));

        let parts = Vec::from_iter(
            starts.iter().zip(&lengths).map(|(&start, &length)| &all[start as usize..][..length as usize]),
        );
        let ended = parts.iter().enumerate().filter(|(_, part)| part[0] == ENDED);
        if let Some((rank, part)) = ended.min_by_key(|&(rank, part)| (part[1] == 0, rank)) {
            let message =
                Some(String::from_utf8_lossy(&part[2..]).into_owned()).filter(|message| !message.is_empty());
            let failure = Failure { status: part[1], message };
            self.end
                .get_or_init(|| if rank > 0 { failure.about(format_args!("rank {rank}")) } else { failure });
        }
        self.check()?;
        Ok(parts.into_iter().map(|part| part[1..].into()).collect())
    }
}

impl Team for World {
    fn rank(&self) -> usize {
        self.ranks.rank() as usize
    }

    fn size(&self) -> usize {
        self.ranks.size() as usize
    }

    fn host(&self) -> String {
        mpi::environment::processor_name().unwrap_or_default()
    }

    fn gather(&self, bytes: &[u8]) -> io::Result<Vec<Vec<u8>>> {
        self.exchange(&[&[GOING_ON], bytes].concat())
    }

    fn pass(&self, bytes: &mut [u8], to: usize, from: usize) -> io::Result<()> {
        self.check()?;
        let [to, from] = [to, from].map(|rank| self.ranks.process_at_rank(rank as i32));
        // MPI counts in 32 bits.
        bytes
            .chunks_mut(1 << 30)
            .for_each(|piece| _ = mpi::point_to_point::send_receive_replace_into(piece, &to, &from));
        Ok(())
    }
}
